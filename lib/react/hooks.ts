import { useMemo, useSyncExternalStore } from "react";
import { NEVER } from "rxjs";
import type { ConnectionState } from "../replica/connection.js";
import type { Replica } from "../replica/replica.js";
import type { Snapshot } from "../schema/field-type.js";
import { byId, type Entities } from "../state/collection.js";
import type { Entity, EntityClass, FieldName } from "../state/entity.js";
import type { Side } from "../state/side.js";
import { entityChanges } from "./entity-changes.js";
import { entityReader, type EntityState } from "./entity-state.js";
import { type ExternalStore, externalStore } from "./external-store.js";
import { blueprintOfEntity, fieldReader } from "./field-reader.js";

const NO_ENTITIES: readonly never[] = [];
const CLOSED: ConnectionState = { status: "closed" };

/** The entities of a class and its subclasses, by id. It renders when one comes or goes, not when one changes. */
export function useEntities<E extends Entity>(side: Side | undefined, Class: EntityClass<E>): readonly E[] {
  const store = useMemo(() => (side ? listStore(side.of(Class)) : constant(NO_ENTITIES)), [side, Class]);
  // A replica may connect before its page has hydrated, and must still match the server's HTML.
  const isReplica = side !== undefined && "connection$" in side;
  return useStore(store, isReplica ? () => NO_ENTITIES : store.getSnapshot);
}

/** An entity's state. It renders when a field or the owner changes, and on despawn, which keeps the last values. */
export function useEntity<E extends Entity>(entity: E): EntityState<E>;
export function useEntity<E extends Entity>(entity: E | null | undefined): EntityState<E> | undefined;
export function useEntity(entity: Entity | null | undefined): unknown {
  return useStore(useMemo(() => (entity ? entityStore(entity) : constant(undefined)), [entity, entity?.net.world]));
}

/** One field's value. An object is a copy, which is new after each change. A despawn keeps the last value. */
export function useField<E extends Entity, K extends FieldName<E>>(entity: E, field: K): Snapshot<E[K]>;
export function useField<E extends Entity, K extends FieldName<E>>(
  entity: E | null | undefined,
  field: K,
): Snapshot<E[K]> | undefined;
export function useField(entity: Entity | null | undefined, field: string): unknown {
  return useStore(
    useMemo(() => (entity ? fieldStore(entity, field) : constant(undefined)), [entity, entity?.net.world, field]),
  );
}

/** A replica's connection state. With no replica, and in server rendering, it is "closed". */
export function useConnection(replica: Replica | undefined): ConnectionState {
  const store = useMemo(
    () => (replica ? externalStore(() => replica.connection, replica.connection$) : constant(CLOSED)),
    [replica],
  );
  return useStore(store, () => CLOSED);
}

function useStore<T>({ subscribe, getSnapshot }: ExternalStore<T>, getServerSnapshot = getSnapshot): T {
  return useSyncExternalStore(subscribe, getSnapshot, getServerSnapshot);
}

function constant<T>(value: T): ExternalStore<T> {
  return externalStore(() => value, NEVER);
}

function listStore<E extends Entity>(entities: Entities<E>): ExternalStore<readonly E[]> {
  let last: readonly E[] = NO_ENTITIES;
  return externalStore(() => {
    const next = [...entities].sort(byId);
    if (next.length !== last.length || next.some((entity, at) => entity !== last[at])) last = next;
    return last;
  }, entities.all$);
}

function entityStore(entity: Entity): ExternalStore<unknown> {
  const names = blueprintOfEntity(entity).stateFields.map(({ name }) => name);
  return externalStore(entityReader(entity), entityChanges(entity, names));
}

function fieldStore(entity: Entity, name: string): ExternalStore<unknown> {
  return externalStore(fieldReader(entity, blueprintOfEntity(entity).field(name)), entityChanges(entity, [name]));
}
