import { Observable, type Subscriber } from "rxjs";
import type { Field } from "../schema/blueprint.js";
import { type Cell, type Cells, sameCells } from "../schema/cells.js";
import type { ItemChanges, Scope } from "../schema/field-type.js";
import { replicatedValue } from "./assign.js";
import type { Entity } from "./entity.js";
import type { Net } from "./net.js";

/** Turns a field's new cells into what a subscriber gets. `cells` is undefined for a bad value. */
type Presenter = (value: unknown, cells: Cells | undefined) => void;

const cells: Cell[] = [];
const rowCells: Cell[] = [];

/** One subscription to one field. It always gives the value that the entity has at that moment. */
class Watcher {
  /** It is to be checked at the next emission. */
  isDue = false;
  /** That check emits even if nothing changed. */
  mustEmit = false;

  private readonly last: Cell[];
  private hasValue = false;

  constructor(
    readonly entity: Entity,
    readonly field: Field,
    readonly subscriber: Subscriber<never>,
    private readonly present: Presenter,
  ) {
    this.last = field.type.emptyCells();
  }

  /** Emits if the value changed. False if it is still ahead of the entity's row. */
  check(scope: Scope, always: boolean): boolean {
    const { entity, field, last } = this;
    const value = replicatedValue(entity, field);
    const { length } = last;
    for (let i = 0; i < length; i++) cells[i] = last[i];
    if (field.type.write(value, cells, 0, scope)) {
      if (!this.hasValue && always) this.present(value, undefined);
      return false;
    }
    const { table, row, isSpawned } = entity.net;
    const isSettled = !isSpawned || sameCells(cells, 0, table.load(row, field, rowCells), 0, length);
    if (always || !this.hasValue || !sameCells(cells, 0, last, 0, length)) {
      for (let i = 0; i < length; i++) last[i] = cells[i];
      this.hasValue = true;
      this.present(value, last);
    }
    return isSettled;
  }
}

/** The subscriptions that `watch` and `watchItems` made. */
export class Watchers {
  /** A framework's proxy of an entity is another object, but has the same `net`. */
  readonly byNet = new Map<Net, Watcher[]>();
  /** Those to check at the next emission. A value that is ahead of its row can change unreported. */
  private due: Watcher[] = [];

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
  touch(watchers: readonly Watcher[], field: Field): void {
    for (const watcher of watchers) {
      if (watcher.field !== field) continue;
      this.schedule(watcher);
      watcher.mustEmit = field.sync.syncAlways ?? false;
    }
  }

  /** Notes that the entity may have changed with no report, as prediction changes it. */
  recheck({ net }: Entity): void {
    for (const watcher of this.byNet.get(net) ?? []) this.schedule(watcher);
  }

  emit(): void {
    if (this.due.length === 0) return;
    const { due } = this;
    this.due = [];
    due.forEach((watcher) => {
      const { mustEmit } = watcher;
      watcher.isDue = watcher.mustEmit = false;
      if (!watcher.subscriber.closed) this.check(watcher, mustEmit);
    });
  }

  complete(entity: Entity): void {
    const watchers = this.byNet.size > 0 ? this.byNet.get(entity.net) : undefined;
    if (watchers) for (const { subscriber } of Array.from(watchers)) subscriber.complete();
  }

  private schedule(watcher: Watcher): void {
    if (!watcher.isDue) this.due.push(watcher);
    watcher.isDue = true;
  }

  private check(watcher: Watcher, always: boolean): void {
    try {
      if (!watcher.check(this.scope, always)) this.schedule(watcher);
    } catch (error) {
      this.report(error);
    }
  }

  private observe<T>(entity: Entity, field: Field, presenter: (to: Subscriber<T>) => Presenter): Observable<T> {
    return new Observable((subscriber) => {
      const watcher = new Watcher(entity, field, subscriber, presenter(subscriber));
      const watchers = this.byNet.get(entity.net) ?? [];
      watchers.push(watcher);
      this.byNet.set(entity.net, watchers);
      subscriber.add(() => {
        watchers.splice(watchers.indexOf(watcher), 1);
        if (watchers.length === 0) this.byNet.delete(entity.net);
      });
      const { isSpawned } = entity.net;
      this.check(watcher, true);
      if (!isSpawned) subscriber.complete();
    });
  }
}
