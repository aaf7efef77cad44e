import { reasonText } from "../../protocol/catalog.js";
import type { Field } from "../../schema/blueprint.js";
import { type Cells, sameCell } from "../../schema/cells.js";
import { assign, unshareFields, valueOf } from "../../state/assign.js";
import type { Entity } from "../../state/entity.js";
import { Refusal } from "../../state/errors.js";
import { firstIdOf, IDS_PER_CLIENT, isKeyedId } from "../../state/ids.js";
import type { WorldCore } from "../core.js";
import type { Session } from "../session.js";
import type { ClientWrites } from "./client-writes.js";
import { infinityIn, type Sent } from "./upstream.js";

interface Account {
  lastId: number;
  /** What it spawned and is still there, whoever owns it now. */
  entities: number;
}

/** Marks a row as a spawn. It arrives as a message in the same frame. */
export interface SpawnNote {
  readonly isPersistent: boolean;
  readonly sequence: number;
}

/** Spawns what clients ask for, within their quotas. */
export class ClientSpawns {
  private readonly accounts = new WeakMap<Session, Account>();
  private readonly spawners = new Map<Entity, Session>();
  private current: Entity | undefined;

  constructor(
    private readonly core: WorldCore,
    private readonly writes: ClientWrites,
  ) {}

  isBeingSpawnedBy(entity: Entity, session: Session): boolean {
    return this.current === entity && this.spawners.get(entity) === session;
  }

  onDespawned(entity: Entity): void {
    const spawner = this.spawners.size > 0 ? this.spawners.get(entity) : undefined;
    if (spawner && this.spawners.delete(entity)) this.accounts.get(spawner)!.entities--;
  }

  /** "write" if the row is no spawn. */
  receive(session: Session, sent: Sent): "spawned" | "refused" | "write" {
    const note = session.upstream.noteFor(sent.id);
    if (!note) return "write";
    const { id } = sent;
    const { store, scenes, catalog } = this.core;
    // The entity goes in the same frame, so a client that is without it by then knows that it is gone.
    const answer = (outcome: "created" | "found" | "destroyed" | "refused", reason = "") =>
      session.outbox.push(
        catalog.messages.verdict.create({ id, outcome, reason: reasonText(reason) }),
        outcome === "created" ? store.find(id) : undefined,
      );
    if (isKeyedId(id) && session === this.core.roster.master && scenes.knows(id)) {
      answer(store.find(id) ? "found" : "destroyed");
      return "refused";
    }
    try {
      this.spawn(session, sent, note);
      answer("created");
      return "spawned";
    } catch (error) {
      if (!(error instanceof Refusal)) store.report(error);
      answer("refused", error instanceof Refusal ? error.message : "spawning it threw an error");
      return "refused";
    } finally {
      this.current = undefined;
    }
  }

  private spawn(session: Session, sent: Sent, note: SpawnNote): void {
    const { core, writes } = this;
    const { id, table, row } = sent;
    const { blueprint, Class, index } = table.type;
    const account = this.accountOf(session);
    this.checkRight(session, account, sent, note);
    const { parentId } = table.metaOf(row);
    const parent = parentId === 0 ? undefined : session.find(parentId);
    if (parentId !== 0 && parent?.net.ownerId !== session.id)
      throw new Refusal("its parent is gone, or not this client's");
    const fields = blueprint.stateFields.filter(({ reachesOwner }) => reachesOwner);
    const birth = { id, owner: session.id, parent, persistent: note.isPersistent };
    const entity = new Class();
    const cellsOf = (field: Field): Cells => field.type.flatten(valueOf(entity, field), core.store) ?? [];
    let overruled: Field[] = [];
    core.population.spawn(entity, core.tables[index], birth, () => {
      unshareFields(entity, blueprint, true);
      for (const field of fields) assign(entity, field, table.load(row, field), session);
      const asSent = core.settings.validate && fields.map(cellsOf);
      const refusal = infinityIn(sent, fields) ?? writes.judge(session, "spawn", entity, sent, fields);
      if (refusal !== undefined) throw new Refusal(refusal);
      if (asSent) overruled = fields.filter((field, at) => !sameCell(asSent[at], cellsOf(field)));
      writes.takeMeta(entity, sent);
      if (isKeyedId(id)) core.scenes.onOffered(id, note.isPersistent);
      this.current = entity;
      this.spawners.set(entity, session);
      account.entities++;
      if (!isKeyedId(id)) session.viewOf(entity).spawned.add(entity.net.row);
    });
    if (overruled.length > 0) writes.overrule(entity, overruled);
  }

  private checkRight(session: Session, account: Account, { id, table }: Sent, note: SpawnNote): void {
    const { settings, roster, scenes, store } = this.core;
    if (isKeyedId(id) || table.blueprint.options.takeover === "master") {
      if (session !== roster.master) throw new Refusal("only the master client may spawn it");
    }
    if (!isKeyedId(id)) {
      if (id <= account.lastId || id >= firstIdOf(session.id) + IDS_PER_CLIENT || store.find(id)) {
        throw new Refusal("its id is not this client's to give");
      }
      account.lastId = id;
    }
    if (!note.isPersistent && note.sequence !== scenes.current.sequence) throw new Refusal("its scene has ended");
    const { maxEntities } = settings.limits;
    if (account.entities >= maxEntities)
      throw new Refusal(`this client has spawned maxEntities (${maxEntities}) already`);
  }

  private accountOf(session: Session): Account {
    if (!this.accounts.has(session)) this.accounts.set(session, { lastId: firstIdOf(session.id), entities: 0 });
    return this.accounts.get(session)!;
  }
}
