import { type FieldType, requireArgument, requireType } from "../field-type.js";
import { arrays, maps, sets, typedArrays } from "./containers.js";
import { float32, float64 } from "./floats.js";
import { int16, int32, int64, int8, uint16, uint32, uint8 } from "./integers.js";
import { ListType } from "./list.js";

const DEFAULT_CAPACITY = 1 << 20;
const MAX_CAPACITY = 1 << 24;

function checked(name: string, capacity = DEFAULT_CAPACITY): number {
  requireArgument(
    Number.isInteger(capacity) && capacity >= 1 && capacity <= MAX_CAPACITY,
    `The capacity of t.${name} must be from 1 to ${MAX_CAPACITY}, not ${capacity}`,
  );
  return capacity;
}

function requireKey(type: FieldType, name: string): void {
  requireType(type, `t.${name}`);
  requireArgument(
    type.isMutable || !type.rounds,
    `The keys of t.${name} cannot be rounded, as two could become one: use an integer or t.float64()`,
  );
}

/** An `Array` of at most `capacity` items: 1,048,576 unless given. */
export function array<T>(item: FieldType<T>, capacity?: number): FieldType<T[]> {
  requireType(item, "t.array");
  const description = ["array", item.description, ...(capacity ? [capacity] : [])] as const;
  return new ListType(description, {
    container: arrays,
    item,
    capacity: checked("array", capacity),
    words: capacity && 1 + capacity * item.words,
  });
}

/** A `Map` of at most `capacity` entries. Its order replicates too. */
export function map<K, V>(key: FieldType<K>, item: FieldType<V>, capacity?: number): FieldType<Map<K, V>> {
  requireKey(key, "map");
  requireType(item, "t.map");
  const parts = { container: maps, key, item, capacity: checked("map", capacity) };
  return new ListType(["map", key.description, item.description, parts.capacity], parts);
}

/** A `Set` of at most `capacity` members. Its order replicates too. */
export function set<T>(key: FieldType<T>, capacity?: number): FieldType<Set<T>> {
  requireKey(key, "set");
  const parts = { container: sets, key, capacity: checked("set", capacity) };
  return new ListType(["set", key.description, parts.capacity], parts);
}

const ITEM_TYPES: Record<string, (() => FieldType) | undefined> = {
  Int8Array: int8,
  Uint8Array: uint8,
  Uint8ClampedArray: uint8,
  Int16Array: int16,
  Uint16Array: uint16,
  Int32Array: int32,
  Uint32Array: uint32,
  Float32Array: float32,
  Float64Array: float64,
  BigInt64Array: int64,
};

type TypedArray = ArrayBufferView & { [index: number]: number | bigint; readonly length: number };

/** A typed array of this class, such as a `Uint16Array` of tiles. */
export function typedArray<A extends TypedArray>(
  Class: { new (length: number): unknown; readonly prototype: A },
  capacity?: number,
): FieldType<A> {
  const item = ITEM_TYPES[Class?.name]?.();
  requireArgument(item !== undefined, `t.typedArray needs one of ${Object.keys(ITEM_TYPES).join(", ")}`);
  const container = typedArrays(Class as new (length: number) => A);
  const parts = { container, item, capacity: checked("typedArray", capacity) };
  return new ListType(["typedArray", Class.name, parts.capacity], parts);
}

/** A `Uint8Array` of at most `maxBytes`: 1 MiB unless given. */
export function bytes(maxBytes?: number): FieldType<Uint8Array> {
  return typedArray(Uint8Array, maxBytes);
}
