import type { Observable } from "rxjs";
import type { Field } from "../schema/blueprint.js";
import type { Snapshot } from "../schema/field-type.js";
import type { Entities } from "./collection.js";
import { type Callable, Entity, type EntityClass, type FieldName, type MethodName } from "./entity.js";
import type { Despawn, ItemChangesOf, OwnershipChange, Update } from "./events.js";
import type { Store } from "./store.js";

/** The first values of a new entity, or a function that sets it up. */
export type Init<E> = Partial<Pick<E, FieldName<E>>> | ((entity: E) => void);

/** A peer, or its id. */
export type PeerLike = { readonly id: number } | number;

export function idOf(peer: PeerLike): number {
  return typeof peer === "number" ? peer : peer.id;
}

export interface SpawnOptions {
  /** A client always owns what it spawns. */
  readonly owner?: PeerLike;
  /** Makes the entity a sub-object, which shares the parent's owner, visibility, scene and lifetime. */
  readonly parent?: Entity;
  /** Outlive scene changes, or not, whatever the class says. */
  readonly persistent?: boolean;
}

export function initialize<E extends Entity>(entity: E, init: Init<E> | undefined): void {
  if (typeof init === "function") init(entity);
  else Object.assign(entity, init);
}

/** What a world and a replica have in common. Entity code reaches it as `this.net.world`. */
export abstract class Side {
  /** @internal */
  abstract readonly store: Store;

  /** The id of the master client, if there is one. */
  get masterId(): number | undefined {
    return this.store.masterIds.value;
  }

  /** The master client's id now, and each time that it changes. */
  get masterId$(): Observable<number | undefined> {
    return this.store.errors.guardState(this.store.masterIds);
  }

  get tick(): number {
    return this.store.tick;
  }

  /** Ticks a second. A replica learns it on connecting. */
  get tickRate(): number {
    return this.store.tickRate;
  }

  /** A tick's length in seconds. */
  get deltaTime(): number {
    return 1 / this.store.tickRate;
  }

  /** Bad values, and errors that hooks and subscribers threw. */
  get errors$(): Observable<Error> {
    return this.store.errors.errors$;
  }

  /** A new subscriber first gets the entities that are already there. */
  get spawned$(): Observable<Entity> {
    return this.of(Entity).spawned$;
  }

  get updated$(): Observable<Update> {
    return this.of(Entity).updated$;
  }

  get despawned$(): Observable<Despawn> {
    return this.of(Entity).despawned$;
  }

  get ownershipChanged$(): Observable<OwnershipChange> {
    return this.store.errors.guard(this.store.streams.transfers);
  }

  find(id: number): Entity | undefined {
    return this.store.find(id);
  }

  /** The live entities of a class and its subclasses, with their streams. */
  of<E extends Entity>(Class: EntityClass<E>): Entities<E> {
    return this.store.streams.of(Class) as unknown as Entities<E>;
  }

  /** The field's value, then each change, until the entity despawns. Objects come as fresh copies. */
  watch<E extends Entity, K extends FieldName<E>>(entity: E, field: K): Observable<Snapshot<E[K]>> {
    const values = this.store.streams.watchers.values(entity, this.fieldOf(entity, field));
    return this.store.errors.guard(values as Observable<Snapshot<E[K]>>);
  }

  /** What is added to, removed from and changed in a collection, starting with all that it holds. */
  watchItems<E extends Entity, K extends FieldName<E>>(entity: E, field: K): Observable<ItemChangesOf<E[K]>> {
    const watched = this.fieldOf(entity, field);
    if (!watched.type.trackItems) {
      throw new TypeError(`${entity.net.type}.${field} is not an array, map or set: use watch`);
    }
    const items = this.store.streams.watchers.items(entity, watched);
    return this.store.errors.guard(items as Observable<ItemChangesOf<E[K]>>);
  }

  /** The id of the entity's owner, then each change, until the entity despawns. */
  watchOwner(entity: Entity): Observable<number | undefined> {
    this.store.requireOwn(entity);
    return this.store.errors.guard(this.store.streams.watchers.owners(entity));
  }

  /** Creates an entity. A replica may do so only for a class with `ownerAuthority`. */
  abstract spawn<E extends Entity>(Class: new () => E, init?: NoInfer<Init<E>>, options?: SpawnOptions): E;

  /** Removes an entity and its sub-objects. One that is already gone is left alone. */
  abstract despawn(entity: Entity): void;

  /** Sends the entity's pending changes next, whatever its rates. `force` sends every field. */
  abstract sync(entity: Entity, options?: { readonly force?: boolean }): void;

  /** As the entity's authority, runs one of its RPCs on a single peer. */
  callOn<E extends Entity, K extends MethodName<E>>(
    peer: PeerLike,
    entity: E,
    method: K,
    ...args: Parameters<E[K] & Callable>
  ): Promise<Awaited<ReturnType<E[K] & Callable>>> {
    this.store.requireOwn(entity);
    const procedure = entity.net.table.blueprint.procedures.find(({ name }) => name === method);
    if (!procedure || (procedure.to ?? "authority") === "authority") {
      throw new TypeError(`${entity.net.type}.${method} is not an @Rpc to "owner" or "observers"`);
    }
    return this.store.home.call(entity, procedure, args, idOf(peer)) as never;
  }

  private fieldOf(entity: Entity, name: string): Field {
    this.store.requireOwn(entity);
    return entity.net.table.blueprint.field(name);
  }
}
