import type { ItemChanges, Snapshot } from "../schema/field-type.js";
import type { Entity, FieldName } from "./entity.js";

/** Some of an entity's fields, as copies that later frames leave alone. */
export type Changes<E> = { [K in FieldName<E>]?: Snapshot<E[K]> };

export interface Update<E extends Entity = Entity> {
  readonly entity: E;
  readonly changes: Changes<E>;
  readonly previous: Changes<E>;
  readonly tick: number;
}

export type DespawnReason = "despawned" | "hidden" | "scene" | "disconnected";

export interface Despawn<E extends Entity = Entity> {
  readonly entity: E;
  readonly reason: DespawnReason;
}

export interface OwnershipChange {
  readonly entity: Entity;
  readonly ownerId: number | undefined;
  readonly previousOwnerId: number | undefined;
}

export type ItemChangesOf<Collection> =
  Collection extends ReadonlyMap<infer Key, infer Item>
    ? ItemChanges<Snapshot<Key>, Snapshot<Item>>
    : Collection extends ReadonlySet<infer Item>
      ? ItemChanges<Snapshot<Item>, Snapshot<Item>>
      : Collection extends ArrayLike<infer Item>
        ? ItemChanges<number, Snapshot<Item>>
        : never;
