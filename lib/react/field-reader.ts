import { type Blueprint, blueprintOf, type Field } from "../schema/blueprint.js";
import { type Cells, sameCell } from "../schema/cells.js";
import { NO_SCOPE } from "../schema/field-type.js";
import { valueOf } from "../state/assign.js";
import type { Entity, EntityClass } from "../state/entity.js";

/** An entity with no world has no table to ask. */
export function blueprintOfEntity(entity: Entity): Blueprint {
  return blueprintOf(entity.constructor as EntityClass);
}

/** Reads a field for React, which compares by identity: an object is copied, once for each change. */
export function fieldReader(entity: Entity, field: Field): () => unknown {
  const { type } = field;
  let result: unknown;
  let lastCells: Cells | undefined;
  const copy = (value: unknown): unknown => {
    const scope = entity.net.world ?? NO_SCOPE;
    const cells = type.flatten(value, scope);
    // As on the wire, an object that does not fit leaves the last one that did.
    if (!cells) return result ?? value;
    if (lastCells && sameCell(cells, lastCells)) return result;
    return type.read((lastCells = cells), 0, undefined, scope);
  };
  return () => {
    try {
      const value = valueOf(entity, field);
      result = type.isMutable ? copy(value) : value;
    } catch (error) {
      // A getter may need what only a spawned entity has.
      if (entity.net.isSpawned) throw error;
    }
    return result;
  };
}
