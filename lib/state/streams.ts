import { Subject } from "rxjs";
import type { Field } from "../schema/blueprint.js";
import type { Identified, Scope } from "../schema/field-type.js";
import { Collection } from "./collection.js";
import { Entity, type EntityClass } from "./entity.js";
import type { Errors } from "./errors.js";
import type { Despawn, DespawnReason, OwnershipChange, Update } from "./events.js";
import { ENTRY_SIZE, GROUP_HEADER } from "./journal.js";
import { isTypeOf, type Table } from "./table.js";
import { addChange, emptyUpdate, type Moment, previousMeta } from "./updates.js";
import { Watchers } from "./watchers.js";

/** The spawns of every side, for those who hold an instance that belongs to none yet. */
export const allSpawns = /* @__PURE__ */ new Subject<Entity>();

/** What one tick or frame has to say. It is whole before any subscriber runs. */
export class Batch implements Moment {
  readonly spawns: Entity[] = [];
  readonly updates: Update[] = [];
  readonly transfers: OwnershipChange[] = [];
  readonly despawns: Entity[] = [];
  readonly reasons: DespawnReason[] = [];
  private spawnedIds: Set<number> | undefined;
  private despawnedById: Map<number, Entity> | undefined;

  constructor(readonly now: Scope) {}

  get isEmpty(): boolean {
    return this.spawns.length + this.updates.length + this.transfers.length + this.despawns.length === 0;
  }

  /** Finds what was there before the batch. */
  get before(): Scope {
    return {
      find: (id) =>
        (this.spawnedIds ??= new Set(this.spawns.map(({ net }) => net.id))).has(id) ? undefined : this.findAny(id),
    };
  }

  get withDespawned(): Scope {
    return { find: (id) => this.findAny(id) };
  }

  private findAny(id: number): Identified | undefined {
    return (
      this.now.find(id) ??
      (this.despawnedById ??= new Map(this.despawns.map((entity) => [entity.net.id, entity]))).get(id)
    );
  }
}

/** Gathers events into batches, and hands them to subscribers. It builds none that nobody hears. */
export class Streams {
  readonly watchers: Watchers;
  readonly transfers = new Subject<OwnershipChange>();
  private readonly counts = { queued: 0, emitted: 0 };
  private readonly collections = new Map<EntityClass, Collection>();
  private readonly collectionsByType: Collection[][];
  /** What is gathered so far. */
  batch: Batch;
  private readonly emptyBatch: Batch;

  constructor(
    private readonly tables: readonly Table[],
    private readonly scope: Scope,
    private readonly errors: Errors,
  ) {
    this.collectionsByType = tables.map(() => []);
    this.watchers = new Watchers(scope, errors.report);
    this.batch = new Batch(scope);
    this.emptyBatch = new Batch(scope);
  }

  of(Class: EntityClass): Collection {
    let collection = this.collections.get(Class);
    if (collection) return collection;
    const tables = this.tables.filter(({ type }) => isTypeOf(type, Class));
    if (tables.length === 0 && Class !== Entity) {
      throw new TypeError(`${Class?.name} is not in types, and neither is a subclass: add it to types`);
    }
    collection = new Collection(tables, this.counts, this.errors);
    this.collections.set(Class, collection);
    for (const { type } of tables) this.collectionsByType[type.index].push(collection);
    return collection;
  }

  queueSpawn(entity: Entity): void {
    this.batch.spawns.push(entity);
    this.counts.queued++;
  }

  queueDespawn(entity: Entity, reason: DespawnReason): void {
    this.batch.despawns.push(entity);
    this.batch.reasons.push(reason);
  }

  /** Reads a table's journal. `isMuted` leaves fields out. */
  queueChanges(table: Table, tick: number, isMuted?: (row: number, field: Field) => boolean): void {
    const { journal, blueprint, entities } = table;
    if (journal.length + journal.sheetRows === 0) return;
    const { batch, watchers } = this;
    const wantsUpdates =
      blueprint.listeners.length > 0 || this.collectionsByType[table.type.index].some(hasUpdateSubscribers);
    if (!wantsUpdates && watchers.byNet.size === 0 && !this.transfers.observed) return;

    // Each section of a row, and each `touch` of it, comes as a group of its own.
    const hasRepeats =
      blueprint.sections.length > 1 || blueprint.isShared || blueprint.fields.some(({ type }) => type.refs.length > 0);
    const updates = hasRepeats ? new Map<number, Update>() : undefined;
    const { entries, length } = journal.groups();
    for (let group = 0; group < length; group = entries[group + 1]) {
      const row = entries[group];
      const entity = entities[row];
      if (!entity) continue;
      const watching = watchers.byNet.size > 0 ? watchers.byNet.get(entity.net) : undefined;
      let update = updates?.get(row);
      let last: Field | undefined;
      for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE) {
        const field = blueprint.fieldAt[entries[at]];
        if (field === last) continue;
        last = field;
        if (field.role === "meta") this.queueTransfer(table, group, entity);
        else if (field.role !== "state" || isMuted?.(row, field)) continue;
        if (watching) watchers.touch(watching, field);
        if (!wantsUpdates || field.role === "meta") continue;
        if (!update) {
          batch.updates.push((update = emptyUpdate(entity, tick)));
          updates?.set(row, update);
        }
        try {
          addChange(update, table, group, field, batch);
        } catch (error) {
          this.errors.report(error);
        }
      }
    }
  }

  /** Closes the batch. What subscribers spawn or despawn goes into the next one. */
  take(): Batch {
    const { batch } = this;
    if (batch.isEmpty) return this.emptyBatch;
    this.batch = new Batch(this.scope);
    return batch;
  }

  // A `for…of` over a whole join would run before it is optimized, and allocate for each entity.
  emitSpawnsAndUpdates({ spawns, updates, transfers }: Batch): void {
    if (spawns.length > 0 && (allSpawns.observed || this.isHeard("spawns"))) spawns.forEach(this.emitSpawn);
    else this.counts.emitted += spawns.length;
    for (const transfer of transfers) this.transfers.next(transfer);
    updates.forEach(this.emitUpdate);
    this.watchers.emit();
  }

  emitDespawns({ spawns, despawns, reasons }: Batch): void {
    if (spawns.length + despawns.length === 0) return;
    if (this.watchers.byNet.size > 0 || this.isHeard("despawns"))
      despawns.forEach((entity, index) => this.emitDespawn({ entity, reason: reasons[index] }));
    for (const collection of this.collections.values()) {
      if (!collection.memberships.observed) continue;
      const isMember = (entity: Entity) => this.collectionsOf(entity).includes(collection);
      if (spawns.some(isMember) || despawns.some(isMember)) {
        collection.memberships.next(collection.inIdOrder());
      }
    }
  }

  private readonly emitSpawn = (entity: Entity): void => {
    this.counts.emitted++;
    if (allSpawns.observed) allSpawns.next(entity);
    for (const { spawns } of this.collectionsOf(entity)) if (spawns.observed) spawns.next(entity);
  };

  private readonly emitUpdate = (update: Update): void => {
    this.callListeners(update);
    for (const { updates } of this.collectionsOf(update.entity)) if (updates.observed) updates.next(update);
  };

  private emitDespawn(despawn: Despawn): void {
    for (const { despawns } of this.collectionsOf(despawn.entity)) if (despawns.observed) despawns.next(despawn);
    this.watchers.complete(despawn.entity);
  }

  private isHeard(stream: "spawns" | "despawns"): boolean {
    for (const collection of this.collections.values()) if (collection[stream].observed) return true;
    return false;
  }

  private collectionsOf({ net }: Entity): Collection[] {
    return this.collectionsByType[net.table.type.index];
  }

  private queueTransfer(table: Table, group: number, entity: Entity): void {
    const previous = previousMeta(table, group);
    const next = table.metaOf(table.journal.entries[group]);
    if (previous.ownerId === next.ownerId) return;
    const ownerId = next.ownerId || undefined;
    this.batch.transfers.push({ entity, ownerId, previousOwnerId: previous.ownerId || undefined });
  }

  private callListeners({ entity, previous }: Update): void {
    for (const { method, field } of entity.net.table.blueprint.listeners) {
      if (!Object.hasOwn(previous, field)) continue;
      this.errors.invoke(Reflect.get(entity, method), entity, Reflect.get(previous, field));
    }
  }
}

function hasUpdateSubscribers({ updates }: Collection): boolean {
  return updates.observed;
}
