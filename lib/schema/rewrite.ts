import { type FieldType, isObject, type Scope } from "./field-type.js";
import { ConvertedType } from "./types/custom.js";
import { ScalarType } from "./types/scalar.js";

/** Rounds a value to wire precision, in place where it is an object. */
export function snap(type: FieldType, value: unknown, scope: Scope): unknown {
  if (!type.rounds) return value;
  if (!(type instanceof ScalarType || type instanceof ConvertedType)) {
    return type.mapParts(value, (inner, part) => snap(inner, part, scope));
  }
  const cells = type.flatten(value, scope);
  return cells ? type.read(cells, 0, value, scope) : value;
}

interface Seen {
  has(value: object): boolean;
  add(value: object): unknown;
}

const EVERYTHING: Seen = { has: () => true, add() {} };

export function deepCopy(type: FieldType, value: unknown): unknown {
  return unshare(type, value, EVERYTHING);
}

/**
 * Copies each object in a value that is frozen or already in `seen`. Patching an object that two
 * fields or entities share would write one's value into the other.
 */
export function unshare(type: FieldType, value: unknown, seen: Seen): unknown {
  if (!type.isMutable || !isObject(value)) return value;
  let own: unknown = value;
  // An optional's value is that of its inner type, which deals with it.
  if (type.description[0] !== "optional") {
    if (seen.has(value) || Object.isFrozen(value)) own = type.copy(value);
    seen.add(value);
    if (own !== value && isObject(own)) seen.add(own);
  }
  return type.mapParts(own, (inner, part) => unshare(inner, part, seen));
}
