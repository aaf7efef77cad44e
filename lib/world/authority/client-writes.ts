import { reasonText } from "../../protocol/catalog.js";
import type { Field } from "../../schema/blueprint.js";
import { valueOf } from "../../state/assign.js";
import type { Entity } from "../../state/entity.js";
import { Refusal } from "../../state/errors.js";
import type { WorldCore } from "../core.js";
import type { Session } from "../session.js";
import type { ClientWrite } from "../settings.js";
import { Authorship } from "./authorship.js";
import { ClientSpawns } from "./client-spawns.js";
import { infinityIn, type Sent } from "./upstream.js";

/** Shared mode: takes what owners write, and corrects them where the world says otherwise. */
export class ClientWrites {
  private readonly authorships = new Map<Entity, Authorship>();
  private readonly uncorrected = new Map<Session, Set<Authorship>>();
  private readonly spawns: ClientSpawns;

  constructor(private readonly core: WorldCore) {
    this.spawns = new ClientSpawns(core, this);
  }

  authorOf(entity: Entity): Session | undefined {
    return this.authorships.get(entity)?.owner;
  }

  begin(entity: Entity, owner: Session): void {
    if (!entity.net.table.blueprint.isShared) return;
    const authorship = new Authorship(entity, owner, this.core.store);
    this.authorships.set(entity, authorship);
    this.core.tableOf(entity).authored.add(entity.net.row);
    // The owner may have held the entity before, and missed that it was another's in between.
    if (!this.spawns.isBeingSpawnedBy(entity, owner)) this.correct(authorship, authorship.fields);
  }

  end(entity: Entity): void {
    const authorship = this.authorships.get(entity);
    if (!authorship) return;
    this.authorships.delete(entity);
    this.core.tableOf(entity).authored.delete(entity.net.row);
    const waiting = this.uncorrected.get(authorship.owner);
    if (waiting?.delete(authorship) && waiting.size === 0) this.uncorrected.delete(authorship.owner);
    if (entity.net.isSpawned) authorship.end();
  }

  onDespawned(entity: Entity): void {
    this.spawns.onDespawned(entity);
  }

  /** A row that is new to the client's frames is a spawn, or its first write to what it was given. */
  receiveArrivals(session: Session, arrivals: Sent[]): void {
    const spawned: Sent[] = [];
    for (const sent of arrivals.sort((a, b) => a.id - b.id)) {
      const verdict = session.closeReason === undefined ? this.spawns.receive(session, sent) : "refused";
      if (verdict === "spawned") spawned.push(sent);
      else if (verdict === "write") this.receiveWrite(session, sent, sent.table.blueprint.fields);
    }
    // Entities that were spawned together may refer to each other.
    for (const sent of spawned) {
      const authorship = this.authorshipOf(session, sent);
      const holders = authorship?.fields.filter(
        (field) => field.type.refs.length > 0 && this.isNews(authorship, field, sent),
      );
      if (authorship) this.take(authorship, sent, holders!);
    }
  }

  receiveWrite(session: Session, sent: Sent, written: readonly Field[]): void {
    const authorship = this.authorshipOf(session, sent);
    if (!authorship) return;
    const { entity } = authorship;
    const fields = written.filter((field) => {
      if (field.sync.oneTime || !this.isNews(authorship, field, sent)) return false;
      // As with any value that does not fit, the other fields go on.
      const problem = infinityIn(sent, [field]);
      if (problem) this.correct(authorship, [field], problem);
      return !problem;
    });
    const refusal = fields.length === 0 ? undefined : this.judge(session, "write", entity, sent, fields);
    if (refusal !== undefined) return this.correct(authorship, fields, refusal);
    this.take(authorship, sent, fields);
    if (written.includes(sent.table.blueprint.metaField)) this.takeMeta(entity, sent);
  }

  receiveDespawn(session: Session, id: number): void {
    const entity = this.core.store.find(id);
    if (!entity || session.closeReason !== undefined) return;
    const reason = this.judgeDespawn(session, entity);
    if (reason === undefined) return this.core.population.despawn(entity, "despawned");
    if (!session.maySee(entity)) return;
    // The replica has removed it already, and must bring it back, with the last writes that it made.
    this.core.tableOf(entity).capture.flush(entity.net.row);
    session.outbox.push(this.core.catalog.messages.verdict.create({ id, outcome: "kept", reason }), entity);
  }

  /** Finds what the world itself wrote to entities that clients write. */
  findWorldWrites(): void {
    for (const authorship of this.authorships.values()) {
      for (const field of authorship.fields) if (authorship.wasChangedHere(field)) this.correct(authorship, [field]);
    }
  }

  /** Has the owner take these fields as the world has them. */
  overrule(entity: Entity, fields: readonly Field[]): void {
    const authorship = this.authorships.get(entity);
    if (authorship) this.correct(authorship, fields);
  }

  queueCorrections(session: Session): void {
    const waiting = this.uncorrected.size > 0 ? this.uncorrected.get(session) : undefined;
    if (!waiting) return;
    this.uncorrected.delete(session);
    for (const authorship of waiting) {
      const { entity, corrections, refusal } = authorship;
      const fields = Array.from(corrections, ({ position }) => position);
      session.outbox.push(this.core.catalog.messages.correction.create({ id: entity.net.id, fields, refusal }), entity);
      corrections.clear();
      authorship.refusal = undefined;
    }
  }

  /** Why the client may not do this, if it may not. */
  judge(
    session: Session,
    action: ClientWrite["action"],
    entity: Entity,
    sent?: Sent,
    fields: readonly Field[] = [],
  ): string | undefined {
    const { settings, store } = this.core;
    if (!settings.validate) return undefined;
    try {
      const valueFor = (field: Field): unknown =>
        action === "spawn"
          ? valueOf(entity, field)
          : field.type.read(sent!.table.load(sent!.row, field), 0, undefined, session);
      const changes = Object.fromEntries(fields.map((field) => [field.name, valueFor(field)]));
      const verdict: unknown = settings.validate({ action, peer: session.peer, entity, changes });
      if (typeof verdict !== "boolean") throw new TypeError("validate must return true or false, and cannot be async");
      return verdict ? undefined : "validate said no";
    } catch (error) {
      if (!(error instanceof Refusal)) store.report(error);
      return error instanceof Refusal ? reasonText(error.message) : "validate threw an error";
    }
  }

  takeMeta(entity: Entity, { table, row }: Sent): void {
    const { period, teleports } = table.metaOf(row);
    const { meta } = entity.net;
    if (period === meta.period && teleports === meta.teleports) return;
    entity.net.updateMeta({ period, teleports });
    this.core.tableOf(entity).capture.flush(entity.net.row);
  }

  private judgeDespawn(session: Session, entity: Entity): string | undefined {
    if (this.core.scenes.isGlobal(entity)) return "a global instance lasts as long as the world";
    if (this.authorOf(entity) !== session) return "it is no longer this client's";
    return this.judge(session, "despawn", entity);
  }

  /** Undefined for a write that is in flight from a former owner. */
  private authorshipOf(session: Session, { id, table }: Sent): Authorship | undefined {
    const entity = this.core.store.find(id);
    const authorship = entity && this.authorships.get(entity);
    return authorship?.owner === session && entity!.net.table.type === table.type ? authorship : undefined;
  }

  /** Whether the field is the owner's to write just now, and differs from what the world has. */
  private isNews(authorship: Authorship, field: Field, { table, row }: Sent): boolean {
    if (field.role !== "state" || !field.reachesOwner) return false;
    if (authorship.wasChangedHere(field)) this.correct(authorship, [field]);
    return (
      authorship.isCurrent(field, authorship.owner.upstream.seenTick) &&
      !authorship.holds(field, table.load(row, field))
    );
  }

  private take(authorship: Authorship, { table, row }: Sent, fields: readonly Field[]): void {
    const { entity } = authorship;
    for (const field of fields) {
      if (this.authorships.get(entity) !== authorship) return;
      try {
        if (!authorship.take(field, table.load(row, field))) this.correct(authorship, [field]);
        this.core.tableOf(entity).capture.markDirty(entity.net.row, field);
      } catch (error) {
        this.core.store.report(error);
        this.correct(authorship, [field], `setting ${field.name} threw an error`);
      }
    }
  }

  private correct(authorship: Authorship, fields: readonly Field[], refusal?: string): void {
    const { entity, owner } = authorship;
    if (this.authorships.get(entity) !== authorship) return;
    for (const field of fields) authorship.correct(field, this.core.nextFrameTick);
    authorship.refusal ??= refusal;
    this.core.tableOf(entity).capture.flush(entity.net.row);
    this.uncorrected.set(owner, (this.uncorrected.get(owner) ?? new Set<Authorship>()).add(authorship));
  }
}
