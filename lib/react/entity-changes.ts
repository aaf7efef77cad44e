import { map, merge, NEVER, Observable, startWith, type Subscriber, type Subscription, switchMap } from "rxjs";
import type { Entity } from "../state/entity.js";
import type { Side } from "../state/side.js";

/**
 * Hands each spawn, despawn and change of owner to those who follow that entity. If each of them
 * filtered the side's streams itself, every event would visit them all.
 */
class LifeEvents {
  private readonly followers = new Map<Entity, Set<Subscriber<void>>>();
  private subscription: Subscription | undefined;

  constructor(private readonly side: Side) {}

  of(entity: Entity): Observable<void> {
    return new Observable((subscriber) => {
      this.subscription ??= this.listen();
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

  private listen(): Subscription {
    const { spawned$, despawned$, ownershipChanged$ } = this.side;
    const others$ = merge(despawned$, ownershipChanged$).pipe(map(({ entity }) => entity));
    return merge(spawned$, others$).subscribe((entity) => this.followers.get(entity)?.forEach((it) => it.next()));
  }
}

const lifeEvents = new WeakMap<Side, LifeEvents>();

/** Emits when one of these fields changes, and when the entity comes, goes or changes owner. */
export function entityChanges(entity: Entity, names: readonly string[]): Observable<unknown> {
  const side = entity.net.world;
  if (!side) return NEVER;
  if (!lifeEvents.has(side)) lifeEvents.set(side, new LifeEvents(side));
  const fields$ = merge(...names.map((name) => side.watch(entity, name as never)));
  // `watch` ends on a despawn, but a scene object comes back as the same instance.
  return lifeEvents
    .get(side)!
    .of(entity)
    .pipe(
      startWith(undefined),
      switchMap(() => fields$.pipe(startWith(undefined))),
    );
}
