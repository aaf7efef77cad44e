import type { Section } from "../schema/blueprint.js";
import { type Table } from "../state/table.js";
import type { BitReader, BitWriter } from "./bits.js";
import { readCell, writeCell } from "./cell-codec.js";

export function writeWhole(writer: BitWriter, table: Table, { first, end }: Section, row: number): void {
  const { columns } = table.blueprint;
  for (let column = first; column < end; column++) writeCell(writer, columns[column], table.get(row, column));
}

/** A row that is new has no changes to report. */
export function readWhole(reader: BitReader, table: Table, { first, end }: Section, row: number, isNew: boolean): void {
  const { columns } = table.blueprint;
  for (let column = first; column < end; column++) {
    const cell = readCell(reader, columns[column]);
    if (isNew) table.set(row, column, cell);
    else table.reportIfChanged(row, column, cell);
  }
}
