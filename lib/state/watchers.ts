import { Observable, type Subscriber } from "rxjs";
import type { Field } from "../schema/blueprint.js";
import { type Cell, type Cells, sameCells } from "../schema/cells.js";
import type { ItemChanges, Scope } from "../schema/field-type.js";
import { replicatedValue } from "./assign.js";
import type { Entity } from "./entity.js";
import type { Net } from "./net.js";

/** Turns a field's new cells into what a subscriber gets. `cells` is undefined for a bad value. */
type Presenter = (value: unknown, cells: Cells | undefined) => void;

/** One subscription to one field. It always gives the value that the entity has at that moment. */
class Watcher {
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
    const value = replicatedValue(entity, field);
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
  /** A framework's proxy of an entity is another object, but has the same `net`. */
  readonly byNet = new Map<Net, Set<Watcher>>();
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

  owners(entity: Entity): Observable<number | undefined> {
    return this.observe(entity, entity.net.table.blueprint.metaField, (subscriber) => {
      let last: number | undefined = -1;
      return () => last !== entity.net.ownerId && subscriber.next((last = entity.net.ownerId));
    });
  }

  /** Notes that a field of the entity was reported. */
  touch(watchers: Set<Watcher>, field: Field): void {
    for (const watcher of watchers) {
      if (watcher.field === field) this.due.set(watcher, field.sync.syncAlways ?? false);
    }
  }

  /** Notes that the entity may have changed with no report, as prediction changes it. */
  recheck({ net }: Entity): void {
    for (const watcher of this.byNet.get(net) ?? []) if (!this.due.has(watcher)) this.due.set(watcher, false);
  }

  emit(): void {
    if (this.due.size === 0) return;
    const { due } = this;
    this.due = new Map();
    for (const [watcher, always] of due) if (!watcher.subscriber.closed) this.check(watcher, always);
  }

  complete(entity: Entity): void {
    const watchers = this.byNet.size > 0 ? this.byNet.get(entity.net) : undefined;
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
      const watchers = this.byNet.get(entity.net) ?? new Set();
      this.byNet.set(entity.net, watchers.add(watcher));
      subscriber.add(() => {
        this.due.delete(watcher);
        if (watchers.delete(watcher) && watchers.size === 0) this.byNet.delete(entity.net);
      });
      const { isSpawned } = entity.net;
      this.check(watcher, true);
      if (!isSpawned) subscriber.complete();
    });
  }
}
