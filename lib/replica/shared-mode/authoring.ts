import { CallError, outcome as callOutcome } from "../../protocol/calls.js";
import type { OUTCOMES } from "../../protocol/catalog.js";
import { UNMAPPED } from "../../protocol/mirror-table.js";
import { NO_META } from "../../schema/meta.js";
import { restoreGetters, unshareFields } from "../../state/assign.js";
import { type Entity, nameOf } from "../../state/entity.js";
import type { DespawnReason } from "../../state/events.js";
import type { CaptureRow } from "../../state/home.js";
import { firstIdOf, IDS_PER_CLIENT } from "../../state/ids.js";
import type { Registration } from "../../state/scene.js";
import { idOf, type SpawnOptions } from "../../state/side.js";
import type { Table } from "../../state/table.js";
import type { ReplicaCore } from "../core.js";
import { tickerOf } from "../ticker.js";
import { Outgoing } from "./outgoing.js";
import type { OutgoingTable } from "./outgoing-table.js";
import type { ReplicaTable } from "../replica-table.js";

type Outcome = (typeof OUTCOMES)[number];

interface Authored extends CaptureRow {
  readonly outgoing: OutgoingTable;
}

/** Shared mode: the entities that this client spawns, writes and despawns. */
export class Authoring {
  readonly outgoing: Outgoing;
  readonly entities = new Map<Entity, Authored>();
  /** Spawns that the world has not answered. Null for one that was despawned again meanwhile. */
  private readonly unconfirmed = new Map<number, Entity | null>();
  private readonly offers = new Map<number, (outcome: Outcome, reason: string) => void>();
  private spawnCount = 0;

  constructor(private readonly core: ReplicaCore) {
    this.outgoing = new Outgoing(core.store);
    const { correction, verdict } = core.catalog.messages;
    core.repairs.on(correction, ({ id, fields, refusal }) => this.adopt(id, fields, refusal));
    core.repairs.on(verdict, ({ id, outcome, reason }) => this.receiveVerdict(id, outcome, reason));
  }

  spawn<E extends Entity>(table: Table, options: SpawnOptions, setUp: (entity: E) => void): E {
    const { core } = this;
    const { parent, persistent = table.blueprint.options.persistent ?? false } = options;
    const peerId = this.checkRight(table, options);
    const source = core.population.tables[table.type.index];
    const entity = new table.type.Class() as E;
    const id = firstIdOf(peerId) + ++this.spawnCount;
    entity.net.attach(table, source.mirror.allocate(id), id);
    entity.net.meta = { ...NO_META, ownerId: peerId, parentId: parent?.net.id ?? 0 };
    this.begin(entity);
    try {
      setUp(entity);
    } catch (error) {
      this.end(entity);
      this.vacate(entity);
      throw error;
    }
    this.unconfirmed.set(id, entity);
    this.announce(id, persistent);
    core.store.admit(entity);
    core.store.callHook(entity, "onSpawned");
    return entity;
  }

  /** Sends a scene object's state, for the world to take if it has none. Undefined if that is not for this client. */
  offer<E extends Entity>(entity: E, id: number, key: string, isGlobal: boolean): Promise<Registration<E>> | undefined {
    const { store } = this.core;
    const { type, blueprint } = store.tableOfInstance(entity);
    if (!blueprint.isShared || this.offers.has(id)) return undefined;
    const outgoing = this.outgoing.tableOf(type);
    const { sequence } = this.core.scene;
    outgoing.end(outgoing.add(entity, id), "hidden");
    this.outgoing.offered.set(entity, id);
    this.announce(id, isGlobal);
    return callOutcome(store.report, (resolve, reject) => {
      this.offers.set(id, (outcome, reason) => {
        if (outcome !== "refused" && outcome !== "kept") return resolve({ outcome, entity });
        const code =
          this.core.peerId === undefined
            ? "disconnected"
            : sequence < this.core.scene.sequence
              ? "despawned"
              : "refused";
        reject(new CallError(code, `The world did not take "${key}": ${reason || "the connection closed"}`));
      });
    });
  }

  /** Its sub-objects go when the world says so. */
  despawn(entity: Entity): void {
    const authored = this.entities.get(entity)!;
    this.flushLast(this.core.store.familyOf(entity));
    this.forget(entity);
    authored.outgoing.end(authored.row, "despawned");
    if (this.unconfirmed.has(entity.net.id)) this.unconfirmed.set(entity.net.id, null);
    this.core.population.evict(entity, "despawned");
    this.vacate(entity);
    this.core.population.callHooks("onDespawned");
    this.wake();
  }

  /** Has the next frame take all that is held back of entities that this client is about to lose. */
  flushLast(entities: readonly Entity[]): void {
    for (const entity of entities) {
      const authored = this.entities.get(entity);
      authored?.capture.flushLast(authored.row);
    }
  }

  /** Has the next frame, which is the last, take what rates hold back. */
  hurry(): void {
    for (const { capture, row } of this.entities.values()) capture.hurry(row);
  }

  /** The entity for a row that has arrived, if it is this client's own spawn. Null if that is gone. */
  confirm(source: ReplicaTable, row: number): Entity | null | undefined {
    const id = source.mirror.ids[row];
    const entity = this.unconfirmed.size > 0 ? this.unconfirmed.get(id) : undefined;
    if (!entity || entity.net.table !== source.table) return entity && undefined;
    this.unconfirmed.delete(id);
    for (const rows of [source.table.alive, source.authored, source.simulated]) {
      rows.delete(entity.net.row);
      rows.add(row);
    }
    this.vacate(entity);
    entity.net.attach(source.table, row, id);
    return entity;
  }

  onOwnerKnown(entity: Entity, isOwn: boolean): void {
    const { blueprint } = entity.net.table;
    if (!blueprint.isShared || isOwn === this.entities.has(entity)) return;
    if (isOwn) return this.begin(entity);
    this.end(entity);
    this.core.store.errors.attempt(() => unshareFields(entity, blueprint, false));
    this.core.population.takeBack(entity);
  }

  onDeparted(entity: Entity, reason: DespawnReason): void {
    if (this.entities.size === 0 || !this.entities.has(entity)) return;
    this.end(entity);
    // What ended it is also what the entity should be left showing.
    if (reason !== "disconnected" && !this.unconfirmed.has(entity.net.id)) this.core.population.takeBack(entity);
  }

  clear(): void {
    this.outgoing.clear();
    for (const settle of this.offers.values()) settle("refused", "");
    this.offers.clear();
    this.unconfirmed.clear();
    this.spawnCount = 0;
  }

  /** Marks the row with this id, in the next frame, as a spawn. */
  private announce(id: number, isPersistent: boolean): void {
    const { uplink, catalog, scene } = this.core;
    uplink.queue(catalog.messages.spawn.create({ id, isPersistent, sequence: scene.sequence }));
    this.wake();
  }

  private wake(): void {
    this.core.uplink.isPending = true;
    tickerOf(this.core).wake();
  }

  private checkRight({ type, blueprint }: Table, { owner, parent }: SpawnOptions): number {
    const { peerId, store } = this.core;
    const refuse = (why: string): never => {
      throw new Error(`This replica has no authority to spawn a ${type.key}: ${why}`);
    };
    if (peerId === undefined) return refuse("it is not connected");
    if (blueprint.options.takeover === "master" && store.masterIds.value !== peerId)
      refuse("only the master client may");
    if (owner !== undefined && idOf(owner) !== peerId) refuse("a client owns what it spawns");
    if (parent && (!parent.net.isSpawned || parent.net.ownerId !== peerId)) refuse("it does not own the parent");
    if (this.spawnCount + 1 >= IDS_PER_CLIENT) refuse("this connection has used up its ids, so connect anew");
    return peerId;
  }

  private begin(entity: Entity): void {
    const { table, row, id } = entity.net;
    const outgoing = this.outgoing.tableOf(table.type);
    const source = this.core.population.tableOf(entity);
    restoreGetters(
      entity,
      table.blueprint.stateFields.filter(({ reachesOwner }) => reachesOwner),
    );
    this.entities.set(entity, { outgoing, capture: outgoing.capture, row: outgoing.add(entity, id) });
    source.authored.add(row);
    source.simulated.add(row);
    this.wake();
  }

  private end(entity: Entity): void {
    const { outgoing, row } = this.entities.get(entity)!;
    this.forget(entity);
    outgoing.drop(row);
    this.wake();
  }

  private forget(entity: Entity): void {
    const source = this.core.population.tableOf(entity);
    this.entities.delete(entity);
    source.authored.delete(entity.net.row);
    source.simulated.delete(entity.net.row);
  }

  /** Parts an entity from its row. A row that the world knows of stays until the world removes it. */
  private vacate(entity: Entity): void {
    const { table, mirror } = this.core.population.tableOf(entity);
    const { row } = entity.net;
    entity.net.detach();
    if (mirror.wireRows[row] === UNMAPPED && !mirror.arrived.has(row)) table.release(row);
    else table.entities[row] = undefined;
  }

  private adopt(id: number, positions: readonly number[], refusal: string | undefined): void {
    const { store, population } = this.core;
    const entity = store.find(id);
    const authored = entity && this.entities.get(entity);
    if (!authored) return;
    const { blueprint } = entity.net.table;
    store.errors.attempt(() => unshareFields(entity, blueprint, false));
    const fields = blueprint.stateFields.filter(({ position }) => positions.includes(position));
    for (const field of fields) {
      if (field.form !== "getter") population.tableOf(entity).assignField(entity, entity.net.row, field);
      // The world's copy of our last write may be the very value that we go back to next.
      authored.capture.resend(authored.row, field);
    }
    const names = fields.map(({ name }) => name).join(", ");
    if (refusal)
      store.report(new CallError("refused", `The world refused a write to ${names} of ${nameOf(entity)}: ${refusal}`));
  }

  private receiveVerdict(id: number, outcome: Outcome, reason: string): void {
    const { store, population } = this.core;
    if (outcome === "kept") return this.bringBack(id, reason);
    this.offers.get(id)?.(outcome, reason);
    this.offers.delete(id);
    const entity = this.unconfirmed.get(id);
    if (entity) {
      population.evict(entity, "despawned");
      this.vacate(entity);
      if (outcome === "refused")
        store.report(new CallError("refused", `The world refused to spawn ${nameOf(entity)}: ${reason}`));
    }
    this.unconfirmed.delete(id);
  }

  private bringBack(id: number, reason: string): void {
    const { population, store } = this.core;
    for (const source of population.tables) {
      const { ids, wireRows, table } = source.mirror;
      const row = ids.findIndex((it, at) => it === id && wireRows[at] !== UNMAPPED && table.used.has(at));
      if (row < 0 || table.entities[row]) continue;
      population.revive(source, row);
      store.report(new CallError("refused", `The world refused to despawn ${table.type.key} #${id}: ${reason}`));
    }
  }
}
