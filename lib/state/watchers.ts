import { Observable, type Subscriber } from "rxjs";
import type { Field } from "../schema/blueprint.js";
import { type Cell, type Cells, sameCells } from "../schema/cells.js";
import type { ItemChanges, Scope } from "../schema/field-type.js";
import { valueOf } from "./assign.js";
import type { Entity } from "./entity.js";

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
    return this.observe(entity, field, (subscriber) => {
      const advance = field.type.trackItems!(this.scope);
      return (_value, cells) => {
        if (cells) subscriber.next(advance(cells[0] as Cells));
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
