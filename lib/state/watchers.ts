import { Observable, type Subscriber } from "rxjs";
import { align, NEW_ELEMENT } from "../schema/align.js";
import type { Field } from "../schema/blueprint.js";
import { type Cell, type Cells, NO_CELLS, sameCells } from "../schema/cells.js";
import type { Scope } from "../schema/field-type.js";
import type { ListType } from "../schema/types/list.js";
import { valueOf } from "./assign.js";
import type { Entity } from "./entity.js";
import type { ItemChanges } from "./events.js";

/** Turns a field's new cells into what a subscriber gets. `cells` is undefined for a bad value. */
type Presenter = (value: unknown, cells: Cells | undefined) => void;

/** One subscription to one field. It always gives the value that the entity has at that moment. */
export class Watcher {
  private last: Cells | undefined;

  constructor(
    readonly entity: Entity,
    readonly field: Field,
    readonly subscriber: Subscriber<never>,
    private readonly present: Presenter,
  ) {}

  /** Emits if the value changed. False if it is still ahead of the entity's row. */
  check(scope: Scope, always: boolean): boolean {
    const { entity, field, last } = this;
    const value = valueOf(entity, field);
    const cells: Cell[] = last ? last.slice() : field.type.emptyCells();
    if (field.type.write(value, cells, 0, scope)) {
      if (!last && always) this.present(value, undefined);
      return false;
    }
    const { table, row, isSpawned } = entity.net;
    const isSettled = !isSpawned || sameCells(cells, 0, table.load(row, field), 0, cells.length);
    if (always || !last || !sameCells(cells, 0, last, 0, cells.length)) {
      this.last = cells;
      this.present(value, cells);
    }
    return isSettled;
  }
}

/** The subscriptions that `watch` and `watchItems` made. */
export class Watchers {
  readonly byEntity = new Map<Entity, Set<Watcher>>();
  /** Those to check at the next emission. A value that is ahead of its row can change unreported. */
  private due = new Map<Watcher, boolean>();

  constructor(
    private readonly scope: Scope,
    private readonly report: (error: unknown) => void,
  ) {}

  values(entity: Entity, field: Field): Observable<unknown> {
    const { type } = field;
    return this.observe(entity, field, (subscriber) => (value, cells) => {
      subscriber.next(type.isMutable && cells ? type.read(cells, 0, undefined, this.scope) : value);
    });
  }

  items(entity: Entity, field: Field): Observable<ItemChanges<unknown, unknown>> {
    const type = field.type as ListType<unknown>;
    return this.observe(entity, field, (subscriber) => {
      const list = new ItemTracker(type, this.scope);
      return (_value, cells) => {
        if (cells) subscriber.next(list.advance(cells[0] as Cells));
      };
    });
  }

  /** Notes that a field of the entity was reported. */
  touch(watchers: Set<Watcher>, field: Field): void {
    for (const watcher of watchers) {
      if (watcher.field === field) this.due.set(watcher, field.sync.syncAlways ?? false);
    }
  }

  emit(): void {
    if (this.due.size === 0) return;
    const { due } = this;
    this.due = new Map();
    for (const [watcher, always] of due) if (!watcher.subscriber.closed) this.check(watcher, always);
  }

  complete(entity: Entity): void {
    const watchers = this.byEntity.size > 0 ? this.byEntity.get(entity) : undefined;
    if (watchers) for (const { subscriber } of Array.from(watchers)) subscriber.complete();
  }

  private check(watcher: Watcher, always: boolean): void {
    try {
      if (!watcher.check(this.scope, always)) this.due.set(watcher, false);
    } catch (error) {
      this.report(error);
    }
  }

  private observe<T>(entity: Entity, field: Field, presenter: (to: Subscriber<T>) => Presenter): Observable<T> {
    return new Observable((subscriber) => {
      const watcher = new Watcher(entity, field, subscriber, presenter(subscriber));
      const watchers = this.byEntity.get(entity) ?? new Set();
      this.byEntity.set(entity, watchers.add(watcher));
      subscriber.add(() => {
        this.due.delete(watcher);
        if (watchers.delete(watcher) && watchers.size === 0) this.byEntity.delete(entity);
      });
      const { isSpawned } = entity.net;
      this.check(watcher, true);
      if (!isSpawned) subscriber.complete();
    });
  }
}

/** Follows one collection from version to version. */
class ItemTracker {
  private cells = NO_CELLS;
  /** What each element was last reported as, so that a removed reference still names its entity. */
  private entries: { key: unknown; value: unknown }[] = [];

  constructor(
    private readonly type: ListType<unknown>,
    private readonly scope: Scope,
  ) {}

  advance(cells: Cells): ItemChanges<unknown, unknown> {
    const { type, cells: before, entries: old } = this;
    const { stride } = type;
    const kept = new Uint8Array(old.length);
    const added = [];
    const changed = [];
    const entries = [];
    let reordered = false;
    let highest = -1;
    for (const [index, source] of align(type.columns[0], before, cells).entries()) {
      const isSame = source !== NEW_ELEMENT && sameCells(before, source * stride, cells, index * stride, stride);
      const entry = isSame ? old[source] : this.read(cells, index);
      const placed = type.key || entry.key === index ? entry : { key: index, value: entry.value };
      entries.push(placed);
      if (source === NEW_ELEMENT) {
        added.push(placed);
        continue;
      }
      if (!isSame) changed.push({ ...placed, previous: old[source].value });
      kept[source] = 1;
      reordered ||= source < highest;
      highest = source;
    }
    this.cells = cells;
    this.entries = entries;
    return { added, removed: old.filter((_, index) => !kept[index]), changed, reordered };
  }

  private read(cells: Cells, index: number): { key: unknown; value: unknown } {
    const [key, item] = this.type.readEntry(cells, index, undefined, this.scope);
    return { key: this.type.key ? key : index, value: this.type.item ? item : key };
  }
}
