import type { Blueprint, Field } from "../schema/blueprint.js";
import { Generator } from "../schema/generator.js";
import { cellSource } from "./cell-source.js";
import type { Entity } from "./entity.js";
import { ENTRY_SIZE, GROUP_HEADER } from "./journal.js";
import type { Table } from "./table.js";

/**
 * Gives entities the fields that these groups of a journal name, from their rows. What it cannot
 * simply move goes to `other`, as do all the fields of the rows in `exempt`. It skips the fields in `done`.
 */
type Move = (
  table: Table,
  entries: Int32Array,
  length: number,
  exempt: Exempt,
  other: OtherField,
  done: number,
) => void;
type Exempt = Int32Array | undefined;
export type OtherField = (entity: Entity, row: number, field: Field) => void;

/** Gives the entities of the journal's sheet its columns' fields, changed or not. Returns those, or 0 if it cannot. */
type MoveSheet = (table: Table, exempt: Exempt, other: OtherField) => number;

export interface Moves {
  readonly groups: Move;
  readonly sheet: MoveSheet | undefined;
}

const moves = new WeakMap<Blueprint, Moves>();

export function movesOf(blueprint: Blueprint): Moves {
  if (!moves.has(blueprint))
    moves.set(blueprint, { groups: generate(blueprint) ?? moveNothing, sheet: generateForSheet(blueprint) });
  return moves.get(blueprint)!;
}

const moveNothing: Move = ({ entities, blueprint }, entries, length, _exempt, other) => {
  for (let group = 0; group < length; group = entries[group + 1]) {
    const entity = entities[entries[group]];
    let last: Field | undefined;
    for (let entry = group + GROUP_HEADER; entity && entry < entries[group + 1]; entry += ENTRY_SIZE) {
      const field = blueprint.fieldAt[entries[entry]];
      if (field !== last) other(entity, entries[group], (last = field));
    }
  }
};

// Columns mostly ascend, so a chain of tests passes over a group in one go, and needs no jump table.
const CHAIN_LENGTH = 12;

function generate(blueprint: Blueprint): Move | undefined {
  const { fields, columns, stride } = blueprint;
  const code = new Generator();
  const links = fields.map((field) => {
    const { type, firstColumn } = field;
    const move = plainMove(code, blueprint, field) ?? listMove(code, blueprint, field) ?? generalMove(code, field);
    const isOwn =
      type.columns.length === 1
        ? `column === ${firstColumn}`
        : `(column - ${firstColumn}) >>> 0 < ${type.columns.length}`;
    const next = `if ((entry += ${ENTRY_SIZE}) >= end) continue groups; column = entries[entry];`;
    const pending = field.position < SHEET_FIELDS ? `if ((done & ${1 << field.position}) === 0) { ${move} }` : move;
    return `if (${isOwn}) { ${pending} ${type.columns.length === 1 ? next : `do { ${next} } while (${isOwn});`} }`;
  });
  const chains: string[] = [];
  for (let first = 0; first < links.length; first += CHAIN_LENGTH) {
    const end = fields[first + CHAIN_LENGTH]?.firstColumn ?? columns.length;
    chains.push(`if (column < ${end}) { ${links.slice(first, first + CHAIN_LENGTH).join("\n")} }`);
  }
  const body = `
    const { words, handles, entities } = table;
    groups: for (let group = 0, end = 0; group < length; group = end) {
      let entry = group + ${GROUP_HEADER};
      end = entries[group + 1];
      if (entry === end) continue;
      ${entityAt("entries[group]", stride)}
      for (let column = entries[entry]; ; ) { ${chains.join("\n")} }
    }`;
  return code.compile("table, entries, length, exempt, other, done", body) as Move | undefined;
}

/** A set of fields is one small integer. */
const SHEET_FIELDS = 30;

// It writes unchanged values too, as a branch on each would cost more. Only plain fields cannot tell.
function generateForSheet(blueprint: Blueprint): MoveSheet | undefined {
  const { fields, fieldAt, stride } = blueprint;
  const code = new Generator();
  const plainMoves = fields.slice(0, SHEET_FIELDS).map((field) => plainMove(code, blueprint, field));
  const body = `
    const { words, entities, journal: { sheet, sheetRows, sheetColumns } } = table;
    let wanted = 0;
    for (const column of sheetColumns) {
      const bit = ${code.constant(fieldAt.map(({ position }) => (plainMoves[position] ? 1 << position : 0)))}[column];
      if (bit === 0) return 0;
      wanted |= bit;
    }
    for (let i = 0, count = sheetRows | 0; i < count; i++) {
      ${entityAt("sheet[i]", stride)}
      ${plainMoves.map((move, position) => (move ? `if ((wanted & ${1 << position}) !== 0) { ${move} }` : "")).join("\n")}
    }
    return wanted;`;
  return code.compile("table, exempt, other", body) as MoveSheet | undefined;
}

function entityAt(row: string, stride: number): string {
  return `const row = ${row}, entity = entities[row], at = Math.imul(row, ${stride});
    if (entity === undefined) continue;
    const isMovable = exempt === undefined || (exempt[row >> 5] & (1 << row)) === 0;`;
}

function generalMove(code: Generator, field: Field): string {
  return `other(entity, row, ${code.constant(field)});`;
}

function plainMove(code: Generator, blueprint: Blueprint, field: Field): string | undefined {
  const { name, type, firstColumn } = field;
  const patch = code.patch(type, code.property("entity", name), (i) => cellSource(blueprint, firstColumn + i));
  return patch && moveIf(code, field, patch.test, patch.body);
}

// References are left to the general way, which notes what they wait for.
function listMove(code: Generator, blueprint: Blueprint, field: Field): string | undefined {
  const { name, type, firstColumn } = field;
  const patch = type.refs.length === 0 ? type.loops?.()?.patch : undefined;
  if (!patch) return undefined;
  const list = code.property("entity", name);
  return moveIf(code, field, `${code.constant(patch)}(${list}, ${cellSource(blueprint, firstColumn)})`, "");
}

function moveIf(code: Generator, field: Field, test: string, body: string): string | undefined {
  if (field.role !== "state" || field.form !== "field") return undefined;
  const general = generalMove(code, field);
  // A write that throws, as to a frozen object, is tried again the general way, which reports it.
  return `try { if (isMovable && ${test}) { ${body} } else ${general} } catch { ${general} }`;
}
