import { unshareFields } from "../state/assign.js";
import { isKeyedId } from "../state/ids.js";
import type { Entity } from "../state/entity.js";
import type { DespawnReason } from "../state/events.js";
import type { ReplicaCore } from "./core.js";
import { References } from "./references.js";
import { ReplicaTable } from "./replica-table.js";

/** Keeps a replica's entities in step with its mirror. */
export class Population {
  readonly tables: readonly ReplicaTable[];
  /** Entities whose hook is yet to run. */
  private born: Entity[] = [];
  private dead: Entity[] = [];
  private readonly returned: Entity[] = [];
  private readonly references = new References();

  constructor(private readonly core: ReplicaCore) {
    const { store, mirror } = core;
    this.tables = store.tables.map(
      (_, index) => new ReplicaTable(mirror.tableAt(index), store, this.references, this.onMeta),
    );
  }

  tableOf({ net }: Entity): ReplicaTable {
    return this.tables[net.table.type.index];
  }

  /** Applies the frame that the mirror has just read. Every entity is there before any field is set. */
  applyFrame(): void {
    const touched = this.core.mirror.touched.map(({ table }) => this.tables[table.type.index]);
    const arrived: Entity[] = [];
    const confirmed: Entity[] = [];
    for (const source of touched) {
      source.mirror.arrivals.forEach((row) => {
        const own = this.core.authoring?.confirm(source, row);
        const entity = own === undefined ? this.create(source, row) : undefined;
        if (entity) arrived.push(entity);
        else if (own) confirmed.push(own);
      });
    }
    this.admit(arrived, () => touched.forEach((source) => this.removeDeparted(source)));
    for (const entity of confirmed) {
      this.tableOf(entity).assignRow(entity.net.row);
      this.onMeta(entity);
    }
    for (const source of touched) source.assignChanges();
  }

  /** Gives a row that has no entity a new one. */
  revive(source: ReplicaTable, row: number): void {
    const entity = this.create(source, row);
    if (entity) this.admit([entity]);
  }

  /** Gives an entity that this client simulated the world's state, and has every field reported. */
  takeBack(entity: Entity): void {
    const source = this.tableOf(entity);
    const { row } = entity.net;
    source.assignRow(row);
    source.assignMeta(entity, row);
    this.returned.push(entity);
  }

  /** Resolves again the references to what came or went, and has them reported. */
  refreshReferences(): void {
    const { store } = this.core;
    const { batch } = store.streams;
    for (const { entity, field } of this.references.affectedBy(batch)) {
      const source = this.tableOf(entity);
      const { row } = entity.net;
      const isOwn = source.simulated.has(row) && field.reachesOwner;
      if (!isOwn || source.isAsReceived(entity, field, batch.before)) source.assignField(entity, row, field);
      if (!source.mirror.arrived.has(row)) source.table.touch(row, [field]);
    }
    if (batch.despawns.length > 0) for (const { table, simulated } of this.tables) store.dropDeadRefs(table, simulated);
    if (this.returned.length === 0) return;
    for (const { net } of this.returned.splice(0))
      if (net.isSpawned) net.table.touch(net.row, net.table.blueprint.stateFields);
  }

  evict(entity: Entity, reason: DespawnReason): void {
    this.core.store.evict(entity, reason);
    this.core.onDeparted(entity, reason);
    this.dead.push(entity);
  }

  /** Call before the mirror frees the frame's rows. */
  detachDeparted(): void {
    for (const { table, departures } of this.core.mirror.touched) {
      departures.forEach((row) => {
        const net = table.entities[row]?.net;
        if (net?.row === row && net.table === table) net.detach();
      });
    }
  }

  callHooks(hook: "onSpawned" | "onDespawned"): void {
    const entities = hook === "onSpawned" ? this.born : this.dead;
    if (entities.length === 0) return;
    if (hook === "onSpawned") this.born = [];
    else this.dead = [];
    entities.forEach((entity) => this.core.store.callHook(entity, hook));
  }

  evictAll(): void {
    for (const { table } of this.tables) table.alive.forEach((row) => this.evict(table.entities[row]!, "disconnected"));
    for (const entity of this.dead) entity.net.detach();
  }

  private readonly onMeta = (entity: Entity): void => {
    this.tableOf(entity).assignMeta(entity, entity.net.row);
    if (entity.net.isSpawned) this.core.onOwnerKnown(entity);
  };

  private create(source: ReplicaTable, row: number): Entity | undefined {
    const { table, mirror } = source;
    const id = mirror.ids[row];
    try {
      const bound = this.core.instanceFor?.(id, table);
      const entity = bound ?? new table.type.Class();
      unshareFields(entity, table.blueprint, entity.net.id === 0);
      entity.net.attach(table, row, id);
      source.assignMeta(entity, row);
      return entity;
    } catch (error) {
      this.core.store.report(error);
      return undefined;
    }
  }

  private admit(entities: Entity[], beforeFields?: () => void): void {
    entities.sort(bySpawnOrder).forEach((entity) => this.core.store.admit(entity));
    beforeFields?.();
    entities.forEach((entity) => {
      this.tableOf(entity).assignRow(entity.net.row);
      if (entity.net.meta.ownerId !== 0 && entity.net.isSpawned) this.core.onOwnerKnown(entity);
    });
    if (entities.length > 0) this.born = this.born.concat(entities);
  }

  private removeDeparted({ table, mirror: { departures, reasons } }: ReplicaTable): void {
    for (let i = 0; i < departures.length; i++) {
      const entity = table.entities[departures.rows[i]];
      if (entity) this.evict(entity, reasons[i]);
    }
  }
}

// A scene object's id is a hash, which says nothing of order. The level comes first, as it was registered.
function bySpawnOrder({ net: a }: Entity, { net: b }: Entity): number {
  return (isKeyedId(a.id) ? 0 : a.id) - (isKeyedId(b.id) ? 0 : b.id);
}
