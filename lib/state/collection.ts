import { Observable, Subject } from "rxjs";
import type { Entity } from "./entity.js";
import type { Errors } from "./errors.js";
import type { Despawn, Update } from "./events.js";
import type { Table } from "./table.js";

/** The live entities of a class and its subclasses. */
export interface Entities<E extends Entity> extends Iterable<E> {
  readonly size: number;
  /** A new subscriber first gets the entities that are already there. */
  readonly spawned$: Observable<E>;
  readonly updated$: Observable<Update<E>>;
  readonly despawned$: Observable<Despawn<E>>;
  /** All of them now, and again after each tick in which one came or went. */
  readonly all$: Observable<readonly E[]>;
}

/** Counts spawns, so that a subscriber can tell the ones that it was already given. */
interface SpawnCounts {
  readonly queued: number;
  readonly emitted: number;
}

export class Collection<E extends Entity = Entity> implements Entities<E> {
  readonly spawns = new Subject<E>();
  readonly updates = new Subject<Update<E>>();
  readonly despawns = new Subject<Despawn<E>>();
  readonly memberships = new Subject<readonly E[]>();
  readonly spawned$: Observable<E>;
  readonly updated$: Observable<Update<E>>;
  readonly despawned$: Observable<Despawn<E>>;
  readonly all$: Observable<readonly E[]>;

  constructor(
    private readonly tables: readonly Table[],
    counts: SpawnCounts,
    errors: Errors,
  ) {
    this.updated$ = errors.guard(this.updates);
    this.despawned$ = errors.guard(this.despawns);
    this.spawned$ = errors.guard(
      new Observable((subscriber) => {
        const present = this.inIdOrder();
        const { queued } = counts;
        const given = new Set(counts.emitted < queued ? present : []);
        subscriber.add(
          this.spawns.subscribe((entity) => {
            if (counts.emitted > queued && given.size > 0) given.clear();
            if (given.size === 0 || !given.has(entity)) subscriber.next(entity);
          }),
        );
        for (const entity of present) subscriber.next(entity);
      }),
    );
    this.all$ = errors.guard(
      new Observable((subscriber) => {
        subscriber.add(this.memberships.subscribe(subscriber));
        subscriber.next(this.inIdOrder());
      }),
    );
  }

  get size(): number {
    return this.tables.reduce((sum, { aliveCount }) => sum + aliveCount, 0);
  }

  // A generator would be several times slower, and games walk these in their hot loops.
  [Symbol.iterator](): Iterator<E> {
    const { tables } = this;
    let index = 0;
    let row = 0;
    return {
      next: (): IteratorResult<E> => {
        for (; index < tables.length; index++, row = 0) {
          const { entities, alive } = tables[index];
          while (row < entities.length) {
            if (alive.has(row++)) return { done: false, value: entities[row - 1] as E };
          }
        }
        return { done: true, value: undefined };
      },
    };
  }

  inIdOrder(): E[] {
    return [...this].sort(byId);
  }
}

export function byId(a: Entity, b: Entity): number {
  return a.net.id - b.net.id;
}
