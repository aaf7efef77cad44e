import type { Section } from "../schema/blueprint.js";
import type { Cell, Cells } from "../schema/cells.js";
import { IS_WORD, type Table } from "../state/table.js";
import type { BitReader, BitWriter } from "./bits.js";
import { readCell, writeCell } from "./cell-codec.js";
import { readWord, writeWord } from "./word-codec.js";

// Most cells are words, and go between the wire and the table without ever being a `Cell`.

export function writeWhole(writer: BitWriter, table: Table, { first, end }: Section, row: number): void {
  const { words, handleAt } = table;
  const { columns } = table.blueprint;
  const base = Math.imul(row, table.stride);
  for (let column = first; column < end; column++) {
    if (handleAt[column] === IS_WORD) writeWord(writer, columns[column], words[base + column]);
    else writeCell(writer, columns[column], table.get(row, column));
  }
}

/** A row that is new has no changes to report. */
export function readWhole(reader: BitReader, table: Table, { first, end }: Section, row: number, isNew: boolean): void {
  const { words, handleAt } = table;
  const { columns, defaults } = table.blueprint;
  const base = Math.imul(row, table.stride);
  for (let column = first; column < end; column++) {
    if (!isNew) table.reportIfChanged(row, column, readCell(reader, columns[column]));
    else if (handleAt[column] === IS_WORD) words[base + column] = readWord(reader, columns[column]);
    else table.set(row, column, sharingStrings(readCell(reader, columns[column]), defaults[column]));
  }
}

/**
 * Swaps each string of a new list for the equal one in `initial`. A new entity's collection holds those very strings,
 * and a string is quickest to compare with itself.
 */
function sharingStrings(cell: Cell, initial: Cell): Cell {
  if (typeof cell !== "object") return cell;
  const list = cell as Cell[];
  for (let i = 0; i < list.length && i < (initial as Cells).length; i++)
    if (list[i] === (initial as Cells)[i]) list[i] = (initial as Cells)[i];
  return list;
}
