import { wordColumn } from "../cells.js";
import { type FieldType, requireArgument, show } from "../field-type.js";
import { ScalarType } from "./scalar.js";

const WORD_MAX = 0xffff_ffff;

/** A whole number from `min` to `max`, both included. */
export function int(min: number, max: number): FieldType<number> {
  requireArgument(
    Number.isSafeInteger(min) && Number.isSafeInteger(max) && min <= max && max - min <= WORD_MAX,
    `t.int(${min}, ${max}) needs whole numbers, in order and less than 2^32 apart`,
  );
  // A full-width signed word keeps its sign, so that values near zero stay small on the wire.
  const isSigned = min === -(2 ** 31) && max === 2 ** 31 - 1;
  const offset = isSigned ? 0 : min;
  return new ScalarType<number>(["int", min, max], {
    columns: [wordColumn(max - min)],
    expected: `a whole number from ${min} to ${max}`,
    fits: (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
    toWord: (value) => (value - offset) | 0,
    fromWords: offset === 0 && max < 2 ** 31 ? (word) => word : (word) => (word >>> 0) + offset,
  });
}

export const int8 = (): FieldType<number> => int(-128, 127);
export const int16 = (): FieldType<number> => int(-32_768, 32_767);
export const int32 = (): FieldType<number> => int(-(2 ** 31), 2 ** 31 - 1);
export const uint8 = (): FieldType<number> => int(0, 255);
export const uint16 = (): FieldType<number> => int(0, 65_535);
export const uint32 = (): FieldType<number> => int(0, WORD_MAX);

/** A signed 64-bit `bigint`. */
export function int64(): FieldType<bigint> {
  return new ScalarType<bigint>(["int64"], {
    columns: [wordColumn(WORD_MAX), wordColumn(WORD_MAX)],
    expected: "a bigint of at most 64 bits",
    fits: (value) => typeof value === "bigint" && BigInt.asIntN(64, value) === value,
    toWord: (value, index) => Number(BigInt.asIntN(32, index === 0 ? value : value >> 32n)),
    fromWords: (low, high) => (BigInt(high) << 32n) | BigInt(low >>> 0),
  });
}

export function joinWords(low: number, high: number): number {
  return high * 2 ** 32 + (low >>> 0);
}

/** A whole number from 0 to 2^53 - 1: a tick, an id or a count that never wraps. */
export function counter(): FieldType<number> {
  return new ScalarType<number>(["counter"], {
    columns: [wordColumn(WORD_MAX), wordColumn(2 ** 21 - 1)],
    expected: "a whole number from 0 to 2^53 - 1",
    fits: (value) => Number.isSafeInteger(value) && (value as number) >= 0,
    toWord: (value, index) => (index === 0 ? value | 0 : (value / 2 ** 32) | 0),
    fromWords: joinWords,
  });
}

function flag(name: string): FieldType<boolean> {
  return new ScalarType<boolean>([name], {
    columns: [wordColumn(1)],
    expected: "true or false",
    fits: (value) => value === true || value === false,
    toWord: (value) => (value ? 1 : 0),
    fromWords: (word) => word === 1,
  });
}

export const bool = (): FieldType<boolean> => flag("bool");

/** In an `@Input`, a button press: each one is `true` for exactly one tick. */
export const press = (): FieldType<boolean> => flag("press");

type Member = string | number;

/** One of a list of strings or numbers, or a member of a TypeScript `enum`. */
export function enumOf<const T extends Member>(values: readonly T[]): FieldType<T>;
export function enumOf<E extends Record<string, Member>>(values: E): FieldType<E[keyof E]>;
export function enumOf(values: readonly Member[] | Record<string, Member>): FieldType<Member> {
  const members = [...new Set<Member>(Array.isArray(values) ? values : membersOf(values))];
  requireArgument(
    members.length > 0 && members.every((it) => typeof it === "string" || Number.isFinite(it)),
    "t.enum needs at least one member, and each must be a string or a number",
  );
  const words = new Map<unknown, number>(members.map((member, word) => [member, word]));
  return new ScalarType<Member>(["enum", members], {
    columns: [wordColumn(members.length - 1, 32)],
    expected: `one of ${members.map(show).join(", ")}`,
    fits: (value) => words.has(value),
    toWord: (value) => words.get(value)!,
    fromWords: (word) => members[word],
  });
}

// A numeric enum also maps each number back to its name.
function membersOf(values: object): Member[] {
  const byName = values as Record<string, Member>;
  return Object.entries(byName)
    .filter(([name, value]) => typeof value === "number" || byName[value] !== Number(name))
    .map(([, value]) => value);
}
