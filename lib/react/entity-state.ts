import type { Snapshot } from "../schema/field-type.js";
import type { Entity, FieldName } from "../state/entity.js";
import type { Net } from "../state/net.js";
import { blueprintOfEntity, fieldReader } from "./field-reader.js";

type NetState = Pick<Net, "id" | "ownerId" | "isSpawned" | "hasStateAuthority" | "hasInputAuthority">;

/** An entity's fields at one moment, as copies. Its methods stay on the entity. */
export type EntityState<E extends Entity> = { readonly [K in FieldName<E>]: Snapshot<E[K]> } & {
  readonly net: NetState;
};

/** Reads an entity for React. The result is new only after a change, and shares the parts that stayed. */
export function entityReader<E extends Entity>(entity: E): () => EntityState<E> {
  const readers = blueprintOfEntity(entity).stateFields.map((it) => [it.name, fieldReader(entity, it)] as const);
  // A type cannot tell which members replicate, so the others must be there too.
  const otherMembers = new Proxy({}, { get: (_, name) => Reflect.get(entity, name) });
  let net: NetState | undefined;
  let state: EntityState<E> | undefined;
  return () => {
    const { id, ownerId, isSpawned, hasStateAuthority, hasInputAuthority } = entity.net;
    net = keepIfSame(net, { id, ownerId, isSpawned, hasStateAuthority, hasInputAuthority });
    const fields = Object.fromEntries(readers.map(([name, read]) => [name, read()]));
    return (state = keepIfSame(state, { __proto__: otherMembers, ...fields, net } as unknown as EntityState<E>));
  };
}

function keepIfSame<T extends object>(last: T | undefined, next: T): T {
  return last && Object.entries(next).every(([name, value]) => Object.is(value, last[name as keyof T])) ? last : next;
}
