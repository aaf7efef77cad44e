import type { Description } from "../../schema/field-type.js";
import { Entity, nameOf } from "../../state/entity.js";

const UNDESCRIBED: Description = ["unknown"];
const SIGNIFICANT_DIGITS = 7;

/**
 * A value as one line, cut after `room` characters, so that a huge one costs no more than a small
 * one. The description keeps an object to the members that replicate.
 */
export function formatValue(value: unknown, description: Description, room: number): string {
  let text = "";
  for (const piece of piecesOf(value, description, room)) {
    text += piece;
    if (text.length > room) return `${text.slice(0, room).toWellFormed()}…`;
  }
  return text;
}

function* piecesOf(value: unknown, description: Description, room: number): Generator<string> {
  const [kind, first, second] = description;
  if (kind === "optional") return yield* piecesOf(value, first as Description, room);
  if (typeof value !== "object" || value === null) return yield formatPrimitive(value, room);
  if (value instanceof Entity) return yield nameOf(value);
  if (value instanceof Date) return yield value.toJSON() ?? "Invalid Date";

  const typeAt = (it: unknown) => (kind !== "custom" && Array.isArray(it) ? (it as never) : UNDESCRIBED);
  if (value instanceof Map) {
    yield `(${value.size}) `;
    yield* listOf("{", value, "}", function* ([key, item]) {
      yield* piecesOf(key, typeAt(first), room);
      yield " → ";
      yield* piecesOf(item, typeAt(second), room);
    });
  } else if (Array.isArray(value) || value instanceof Set || (ArrayBuffer.isView(value) && "length" in value)) {
    yield `(${String("size" in value ? value.size : value.length)}) `;
    yield* listOf("[", value as Iterable<unknown>, "]", (item) => piecesOf(item, typeAt(first), room));
  } else {
    yield* listOf("{", membersOf(value, description), "}", function* ([name, type]) {
      yield `${name}: `;
      yield* piecesOf(Reflect.get(value, name), type, room);
    });
  }
}

function* listOf<T>(
  open: string,
  items: Iterable<T>,
  close: string,
  format: (item: T) => Iterable<string>,
): Generator<string> {
  let separator = "";
  yield open;
  for (const item of items) {
    yield separator;
    yield* format(item);
    separator = ", ";
  }
  yield close;
}

function membersOf(value: object, [kind, members]: Description): (readonly [string, Description])[] {
  if (kind === "struct") return members as [string, Description][];
  return (kind === "quat" ? ["x", "y", "z", "w"] : Object.keys(value)).map((name) => [name, UNDESCRIBED]);
}

function formatPrimitive(value: unknown, room: number): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, room));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  // Drops the noise of a float32, but never a whole digit.
  return String(Number(Math.abs(value) < 1e5 ? value.toPrecision(SIGNIFICANT_DIGITS) : value.toFixed(2)));
}
