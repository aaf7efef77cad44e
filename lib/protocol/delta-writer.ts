import type { Section } from "../schema/blueprint.js";
import type { Cells } from "../schema/cells.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import type { Table } from "../state/table.js";
import { type BitWriter, golombSize, SHORT_CODE, shortGolomb } from "./bits.js";
import { writeChange, writeSoleEdit } from "./cell-codec.js";
import { type Coding, fitsField, slotBits, slotOrder } from "./coding.js";
import type { Records } from "./records.js";
import { difference, writeDifference } from "./word-codec.js";

/**
 * Writes a record of what a group of the journal has in the section, beyond the coding's fields. For
 * each entry it has the gap to its column, its change, and a flag that says whether another follows.
 */
export function writeRecord(records: Records, table: Table, section: Section, { slots }: Coding, group: number): void {
  const { writer } = records;
  const { entries } = table.journal;
  const end = section.end | 0;
  const row = entries[group];
  const to = entries[(group + 1) | 0];
  // Short entries are gathered here, and most records go out in one piece.
  let gathered = 0;
  let gatheredSize = 0;
  // An entry's flag is written with the next entry.
  let flag = 0;
  for (let at = (group + GROUP_HEADER) | 0, next = section.first | 0; at < to; at = (at + ENTRY_SIZE) | 0) {
    const column = entries[at];
    const slot = slots[column];
    const bits = slotBits(slot);
    const order = slotOrder(slot);
    const step = difference(entries[(at + 1) | 0], bits);
    if (column < next || column >= end || fitsField(step, slot)) continue;
    const size = golombSize(step, order);
    const gap = (column - next) | 0;
    const gapSize = golombSize(gap, 0);
    const headSize = (gapSize + flag) | 0;
    const entrySize = (headSize + size) | 0;
    if (order < bits && entrySize <= SHORT_CODE + 1) {
      if (gatheredSize + entrySize > SHORT_CODE + 1) {
        writer.write(gathered, gatheredSize);
        gathered = gatheredSize = 0;
      }
      const entry = (shortGolomb(step, order, size) << headSize) | (shortGolomb(gap, 0, gapSize) << flag) | flag;
      gathered |= entry << gatheredSize;
      gatheredSize = (gatheredSize + entrySize) | 0;
    } else {
      writer.write(gathered | (flag << gatheredSize), gatheredSize + flag);
      gathered = gatheredSize = 0;
      writer.golomb(gap, 0);
      if (bits > 0) writeDifference(writer, step, bits, order);
      else writeHandle(writer, table, row, at);
    }
    next = (column + 1) | 0;
    flag = 1;
  }
  if (flag === 0) return;
  writer.write(gathered, gatheredSize + 1);
  records.add(row);
}

/** Writes the change that the journal's entry made to a string or list. */
export function writeHandle(writer: BitWriter, table: Table, row: number, entry: number): void {
  const { journal } = table;
  const index = journal.entries[entry];
  const column = table.blueprint.columns[index];
  const next = table.peek(row, index);
  const at = journal.editedAt(entry);
  if (at < 0) writeChange(writer, column, journal.previousHandle(entry), next);
  else writeSoleEdit(writer, column, journal.previousHandles, journal.editedCellsAt(entry), next as Cells, at);
}
