import { BehaviorSubject } from "rxjs";
import type { Scope } from "../schema/field-type.js";
import { rewriteFields } from "./assign.js";
import type { CaptureContext } from "./capture.js";
import { Entity, type EntityClass, nameOf } from "./entity.js";
import { Errors } from "./errors.js";
import type { DespawnReason } from "./events.js";
import type { Home } from "./home.js";
import { IdMap } from "./id-map.js";
import type { RowSet } from "./rows.js";
import { Streams } from "./streams.js";
import { type EntityType, isTypeOf, Table } from "./table.js";

export const DEFAULT_TICK_RATE = 30;

/** The entities of one world or replica: their tables, their ids and their streams. */
export class Store implements Scope, CaptureContext {
  readonly errors = new Errors();
  readonly report = this.errors.report;
  readonly tables: readonly Table[];
  readonly streams: Streams;
  readonly masterIds = new BehaviorSubject<number | undefined>(undefined);
  tick = 0;
  tickRate = DEFAULT_TICK_RATE;
  private readonly tablesByClass: Map<unknown, Table>;
  private readonly children = new Map<number, Set<Entity>>();
  private readonly lastParents = new WeakMap<Entity, Entity | undefined>();
  /** Built on first use, as many games never look an entity up. */
  private byId: IdMap<Entity> | undefined;

  constructor(
    types: readonly EntityType[],
    readonly home: Home,
  ) {
    this.tables = types.map((type) => new Table(type, home));
    this.tablesByClass = new Map(this.tables.map((table) => [table.type.Class, table]));
    this.streams = new Streams(this.tables, this, this.errors);
  }

  find(id: number): Entity | undefined {
    if (!this.byId) {
      this.byId = new IdMap();
      for (const entity of this.streams.of(Entity)) this.byId.add(entity.net.id, entity);
    }
    return this.byId.get(id);
  }

  /** Shared code may name the base of the class that this side supplies under the same key. */
  tableOf(Class: EntityClass): Table {
    const table =
      this.tablesByClass.get(Class) ??
      this.tables.find(({ type }) => type.key === Class?.name && isTypeOf(type, Class));
    if (table) return table;
    const keys = this.tables.map(({ type }) => type.key).join(", ");
    throw new TypeError(`${Class?.name} is not in types (${keys}): add it on the world and on every replica`);
  }

  tableOfInstance(entity: Entity): Table {
    const table = this.tablesByClass.get(entity?.constructor);
    if (table) return table;
    throw new TypeError(`${entity?.constructor.name} is not in types: register an instance of a class that is`);
  }

  requireOwn(entity: Entity): void {
    if (!(entity instanceof Entity)) throw new TypeError(`Expected an entity, but got ${String(entity)}`);
    if (entity.net.home !== this.home) {
      throw new TypeError(`${nameOf(entity)} was not spawned in this world or replica`);
    }
  }

  parentOf(entity: Entity): Entity | undefined {
    return this.find(entity.net.meta.parentId) ?? this.lastParents.get(entity);
  }

  childrenOf({ net }: Entity): Iterable<Entity> {
    return this.children.get(net.id) ?? [];
  }

  /** The entity and its sub-objects at any depth, parents first. */
  familyOf(root: Entity): Entity[] {
    const family = [root];
    if (this.children.size === 0) return family;
    for (const member of family) for (const child of this.childrenOf(member)) family.push(child);
    return family;
  }

  /** Makes an attached entity present. */
  admit(entity: Entity): void {
    const { table, row, id, meta } = entity.net;
    table.alive.add(row);
    table.aliveCount++;
    this.byId?.add(id, entity);
    if (meta.parentId !== 0) {
      this.children.set(meta.parentId, (this.children.get(meta.parentId) ?? new Set<Entity>()).add(entity));
    }
    this.streams.queueSpawn(entity);
  }

  /** Makes an entity absent. Its row is released later. */
  evict(entity: Entity, reason: DespawnReason): void {
    const { table, row, id, meta } = entity.net;
    table.alive.delete(row);
    table.aliveCount--;
    this.byId?.delete(id);
    // A sub-object's getters and hooks still run after its parent has gone.
    if (meta.parentId !== 0) this.lastParents.set(entity, this.parentOf(entity));
    if (this.children.size > 0) for (const child of this.childrenOf(entity)) this.lastParents.set(child, entity);
    const siblings = meta.parentId === 0 ? undefined : this.children.get(meta.parentId);
    if (siblings?.delete(entity) && siblings.size === 0) this.children.delete(meta.parentId);
    this.streams.queueDespawn(entity, reason);
  }

  /** Clears what these rows' entities still hold of entities that have despawned. */
  dropDeadRefs({ blueprint, entities }: Table, rows: RowSet): void {
    const fields = blueprint.stateFields.filter(({ type }) => type.refs.length > 0);
    if (fields.length === 0) return;
    rows.forEach((row) =>
      this.errors.attempt(() => rewriteFields(entities[row]!, fields, (type, value) => type.withoutDeadRefs(value))),
    );
  }

  callHook(entity: Entity, hook: "onSpawned" | "onDespawned"): void {
    // oxlint-disable-next-line typescript/unbound-method
    this.errors.invoke(entity[hook], entity, undefined);
  }

  simulate(entity: Entity): void {
    // oxlint-disable-next-line typescript/unbound-method
    this.errors.invoke(entity.fixedUpdate, entity, 1 / this.tickRate);
  }
}
