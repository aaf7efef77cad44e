import { BitWriter } from "../protocol/bits.js";
import { writeCell, writeChange } from "../protocol/cell-codec.js";
import { writeHandle } from "../protocol/delta-writer.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import type { RowSet } from "../state/rows.js";
import type { Table } from "../state/table.js";

/** What naming a cell costs a record, roughly. */
const INDEX_BITS = 2;

const writer = new BitWriter();

/**
 * Adds to `bits`, for each column, what this tick's changes and spawns take when coded again by
 * themselves. Measuring the real frames would put a counter into every hot loop.
 */
export function addFieldBits(
  table: Table,
  spawned: RowSet,
  weightOf: (section: number) => number,
  bits: Float64Array,
): void {
  const { columns, sections } = table.blueprint;
  const weights = sections.flatMap(({ first, end }, index) => Array<number>(end - first).fill(weightOf(index)));
  const measure = (column: number, extraBits: number): void => {
    bits[column] += (writer.length + extraBits) * weights[column];
    writer.clear();
  };
  const { entries, length } = table.journal.groups();
  for (let group = 0; group < length; group = entries[group + 1]) {
    const row = entries[group];
    for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE) {
      const column = entries[at];
      if (columns[column].kind === "word")
        writeChange(writer, columns[column], table.previousAt(row, at), table.get(row, column));
      else writeHandle(writer, table, row, at);
      measure(column, INDEX_BITS);
    }
  }
  spawned.forEach((row) => {
    for (let column = 0; column < sections[0].end; column++) {
      writeCell(writer, columns[column], table.get(row, column));
      measure(column, 0);
    }
  });
}
