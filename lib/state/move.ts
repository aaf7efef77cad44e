import type { Blueprint, Field } from "../schema/blueprint.js";
import { Generator } from "../schema/generator.js";
import type { Entity } from "./entity.js";
import { ENTRY_SIZE, GROUP_HEADER } from "./journal.js";
import type { Table } from "./table.js";

/**
 * Gives entities the fields that these groups of a journal name, from their rows. What it cannot
 * simply move goes to `other`, as do all the fields of the rows in `exempt`.
 */
export type Move = (table: Table, entries: Int32Array, length: number, exempt: Int32Array, other: OtherField) => void;
export type OtherField = (entity: Entity, row: number, field: Field) => void;

const moves = new WeakMap<Blueprint, Move>();

export function moveOf(blueprint: Blueprint): Move {
  if (!moves.has(blueprint)) moves.set(blueprint, generate(blueprint) ?? moveNothing);
  return moves.get(blueprint)!;
}

const moveNothing: Move = ({ entities, blueprint }, entries, length, _exempt, other) => {
  for (let group = 0; group < length; group = entries[group + 1]) {
    const entity = entities[entries[group]];
    let last: Field | undefined;
    for (let at = group + GROUP_HEADER; entity && at < entries[group + 1]; at += ENTRY_SIZE) {
      const field = blueprint.fieldAt[entries[at]];
      if (field !== last) other(entity, entries[group], (last = field));
    }
  }
};

// Columns mostly ascend, so a chain of tests passes over a group in one go, and needs no jump table.
const CHAIN_LENGTH = 12;

function generate({ fields, columns, stride }: Blueprint): Move | undefined {
  const code = new Generator();
  const links = fields.map((field) => {
    const { name, type, role, form, firstColumn } = field;
    const isMovable = role === "state" && form === "field";
    const patch =
      isMovable && code.patch(type, code.property("entity", name), (i) => `words[base + ${firstColumn + i}]`);
    const general = `other(entity, row, ${code.constant(field)});`;
    // A write that throws, as to a frozen object, is tried again the general way, which reports it.
    const move = patch
      ? `try { if (isMovable && ${patch.test}) { ${patch.body} } else ${general} } catch { ${general} }`
      : general;
    const isOwn =
      type.columns.length === 1
        ? `column === ${firstColumn}`
        : `(column - ${firstColumn}) >>> 0 < ${type.columns.length}`;
    const next = `if ((at += ${ENTRY_SIZE}) >= end) continue groups; column = entries[at];`;
    return `if (${isOwn}) { ${move} ${type.columns.length === 1 ? next : `do { ${next} } while (${isOwn});`} }`;
  });
  const chains: string[] = [];
  for (let first = 0; first < links.length; first += CHAIN_LENGTH) {
    const end = fields[first + CHAIN_LENGTH]?.firstColumn ?? columns.length;
    chains.push(`if (column < ${end}) { ${links.slice(first, first + CHAIN_LENGTH).join("\n")} }`);
  }
  const body = `
    const { words, entities } = table;
    groups: for (let group = 0, end = 0; group < length; group = end) {
      const row = entries[group], entity = entities[row], base = Math.imul(row, ${stride});
      let at = group + ${GROUP_HEADER};
      end = entries[group + 1];
      if (entity === undefined || at === end) continue;
      const isMovable = (exempt[row >> 5] & (1 << row)) === 0;
      for (let column = entries[at]; ; ) { ${chains.join("\n")} }
    }`;
  return code.compile("table, entries, length, exempt, other", body) as Move | undefined;
}
