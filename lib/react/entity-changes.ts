import {
  defer,
  map,
  merge,
  Observable,
  of,
  take,
  startWith,
  type Subscriber,
  type Subscription,
  switchMap,
} from "rxjs";
import type { Entity } from "../state/entity.js";
import type { Side } from "../state/side.js";
import { allSpawns } from "../state/streams.js";

/**
 * Hands each spawn, despawn and change of owner to those who follow that entity. If each of them
 * filtered the side's streams itself, every event would visit them all.
 */
class LifeEvents {
  private readonly followers = new Map<Entity, Set<Subscriber<void>>>();
  private subscription: Subscription | undefined;

  constructor(private readonly events$: Observable<Entity>) {}

  of(entity: Entity): Observable<void> {
    return new Observable((subscriber) => {
      this.subscription ??= this.events$.subscribe((it) =>
        this.followers.get(it)?.forEach((follower) => follower.next()),
      );
      const followers = this.followers.get(entity) ?? new Set();
      this.followers.set(entity, followers.add(subscriber));
      return () => {
        followers.delete(subscriber);
        if (followers.size === 0) this.followers.delete(entity);
        if (this.followers.size > 0) return;
        this.subscription?.unsubscribe();
        this.subscription = undefined;
      };
    });
  }
}

const firstSpawns = new LifeEvents(allSpawns);
const lifeEvents = new WeakMap<Side, LifeEvents>();

function lifeEventsOf(side: Side): LifeEvents {
  if (!lifeEvents.has(side)) {
    const others$ = merge(side.despawned$, side.ownershipChanged$).pipe(map(({ entity }) => entity));
    lifeEvents.set(side, new LifeEvents(merge(side.spawned$, others$)));
  }
  return lifeEvents.get(side)!;
}

/** Emits when one of these fields changes, and when the entity comes, goes or changes owner. */
export function entityChanges(entity: Entity, names: readonly string[]): Observable<unknown> {
  // A scene object's instance is there before it has a side.
  const side$ = defer(() => (entity.net.world ? of(undefined) : firstSpawns.of(entity).pipe(take(1))));
  return side$.pipe(switchMap(() => changesOn(entity.net.world!, entity, names)));
}

function changesOn(side: Side, entity: Entity, names: readonly string[]): Observable<unknown> {
  const fields$ = merge(...names.map((name) => side.watch(entity, name as never)));
  // `watch` ends on a despawn, but a scene object comes back as the same instance.
  return lifeEventsOf(side)
    .of(entity)
    .pipe(
      startWith(undefined),
      switchMap(() => fields$.pipe(startWith(undefined))),
    );
}
