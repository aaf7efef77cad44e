import type { Cell } from "./cells.js";
import { type FieldType, NO_EDIT } from "./field-type.js";
import type { Generator } from "./generator.js";
import { NULL, OptionalType, PRESENT, UNDEFINED } from "./types/optional.js";
import { ScalarType } from "./types/scalar.js";
import { StructType } from "./types/struct.js";
import { TextType } from "./types/text.js";

// Source text that reads values, to compare them with cells. A client with no collections carries none of it.

/** Source text that flattens a value: once `test` holds, `cells` are its cells. */
export interface Flattened {
  readonly test: string;
  readonly cells: readonly string[];
}

/** Undefined for types that need more than plain moves. */
export function flatten(code: Generator, type: FieldType, value: string): Flattened | undefined {
  const held = code.variable();
  if (type instanceof TextType) {
    return { test: `typeof (${held} = ${value}) === "string"`, cells: [held] };
  }
  if (type instanceof ScalarType) {
    const { fits, toWord } = type.scalar;
    return {
      test: `${code.constant(fits)}(${held} = ${value})`,
      cells: type.columns.map((_, index) => `${code.constant(toWord)}(${held}, ${index})`),
    };
  }
  if (!(type instanceof StructType)) return undefined;
  const parts = type.members.map((it) => flatten(code, it.type, code.property(held, it.name)));
  if (!parts.every((part) => part !== undefined)) return undefined;
  return {
    test: [code.isObject(held, value), ...parts.map(({ test }) => test)].join(" && "),
    cells: parts.flatMap(({ cells }) => cells),
  };
}

/** Where `findEdit` leaves an edit, when all that matters is whether there was one. */
const UNUSED_ELEMENT: Cell[] = [];

/** A test that the value is what these cells hold. It may throw. Undefined for types that call out to convert. */
export function matches(
  code: Generator,
  type: FieldType,
  value: string,
  cell: (index: number) => string,
): string | undefined {
  // Unlike `===`, this does not fetch a string from memory to find that it is itself.
  if (type instanceof TextType) return `Object.is(${value}, ${cell(0)})`;
  if (isExactWord(type)) return `${value} === ${code.constant(type.scalar.fromWords)}(${cell(0)}, 0, undefined)`;
  const loops = type.loops?.();
  if (loops)
    return `${code.constant(loops.findEdit)}(${value}, ${cell(0)}, ${code.constant(UNUSED_ELEMENT)}) === ${NO_EDIT}`;
  if (type instanceof OptionalType) return optionalMatches(code, type, value, cell);
  if (!(type instanceof StructType)) {
    const flat = flatten(code, type, value);
    return flat && [flat.test, ...flat.cells.map((word, index) => `${word} === ${cell(index)}`)].join(" && ");
  }
  const held = code.variable();
  const parts = type.members.map((member) =>
    matches(code, member.type, code.property(held, member.name), (index) => cell(member.at + index)),
  );
  return parts.includes(undefined)
    ? undefined
    : `(${held} = ${value}, ${parts.join(" && ")} && typeof ${held} === "object")`;
}

function optionalMatches(
  code: Generator,
  { inner }: OptionalType<unknown>,
  value: string,
  cell: (index: number) => string,
): string | undefined {
  const held = code.variable();
  const isSame = matches(code, inner, held, (index) => cell(index + 1));
  const isAbsent = `(${held} = ${value}) === undefined || ${held} === null`;
  return (
    isSame &&
    `(${isAbsent} ? ${cell(0)} === (${held} === null ? ${NULL} : ${UNDEFINED}) : ${cell(0)} === ${PRESENT} && ${isSame})`
  );
}

function isExactWord(type: FieldType): type is ScalarType<unknown> {
  return type instanceof ScalarType && type.words === 1 && !type.rounds;
}

/** For these, `matches` is less work than checking and converting a value that has not changed. */
export function isQuickToMatch(type: FieldType): boolean {
  return type instanceof TextType || isExactWord(type);
}

/** The engine inlines only so much into one function, and does not optimize a long one at all. */
const CELLS_PER_FUNCTION = 12;

/** Shares fields out among functions. */
export function chunked<Field extends { readonly type: FieldType }>(fields: readonly Field[]): Field[][] {
  const chunks: Field[][] = [];
  let room = 0;
  for (const field of fields) {
    const { length } = field.type.columns;
    if ((room -= length) < 0) {
      chunks.push([]);
      room = CELLS_PER_FUNCTION - length;
    }
    chunks.at(-1)!.push(field);
  }
  return chunks;
}
