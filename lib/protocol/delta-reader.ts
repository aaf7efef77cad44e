import type { Section } from "../schema/blueprint.js";
import type { Cell, Cells } from "../schema/cells.js";
import { prefetchCells } from "../state/prefetch.js";
import { RowList } from "../state/rows.js";
import type { Table } from "../state/table.js";
import { type BitReader, lowBits, malformed, peek } from "./bits.js";
import { readChange, readSoleEdit } from "./cell-codec.js";
import { type Coding, slotBits, slotOffset, slotOrder, slotWidth } from "./coding.js";
import { readRows } from "./row-codec.js";
import { applyDifference, readDifference } from "./word-codec.js";

const places = new RowList();
const element: Cell[] = [];

/** Applies a block's changes to these rows, and journals them. */
export function readDeltas(reader: BitReader, table: Table, section: Section, coding: Coding, list: RowList): void {
  const { journal } = table;
  const { rows, length } = list;
  if (coding.size === 0) {
    const group = journal.length;
    readRecord(reader, table, section, coding, rows[0]);
    prefetchCells(table, group, list);
    for (let i = 1; i < length; i++) readRecord(reader, table, section, coding, rows[i]);
    return;
  }
  const start = reader.at;
  reader.moveTo(start + length * coding.size);
  journal.beginSheet(list, coding.columns);
  for (let index = 0; index < coding.columns.length; index++) readSteps(reader.words, start, table, coding, index);
  if (!reader.flag()) return;
  readRows(reader, length, places);
  for (let i = 0; i < places.length; i++) readRecord(reader, table, section, coding, rows[places.rows[i]]);
}

/** One column of every row. No step waits for another, and nothing branches on one. */
function readSteps(source: Int32Array, start: number, table: Table, coding: Coding, index: number): void {
  const { words, journal } = table;
  const { sheet } = journal;
  const count = journal.sheetRows | 0;
  const stride = table.stride | 0;
  const size = coding.size | 0;
  const column = coding.columns[index] | 0;
  const slot = coding.slots[column];
  const max = table.maxima[column];
  const width = slotWidth(slot);
  const bits = slotBits(slot);
  const changes = Math.imul(index + 1, count);
  let i = 0;
  let position = (start + slotOffset(slot)) | 0;
  // V8 hoists what never changes only out of a loop that is sure to run. A block has at least one row.
  do {
    const at = (Math.imul(sheet[i], stride) + column) | 0;
    const previous = words[at];
    const word = applyDifference(previous, lowBits(peek(source, position), width), bits, max);
    words[at] = word;
    sheet[(changes + i) | 0] = word - previous;
    position = (position + size) | 0;
  } while ((i = (i + 1) | 0) < count);
}

/** Reads what `writeRecord` wrote. */
function readRecord(reader: BitReader, table: Table, { first, end }: Section, { slots }: Coding, row: number): void {
  const { words, journal, maxima } = table;
  const base = Math.imul(row, table.stride);
  let column = first;
  journal.open(row);
  do {
    column += reader.golomb(0);
    if (column >= end) malformed("a column is out of range");
    const slot = slots[column];
    const bits = slotBits(slot);
    if (bits > 0) {
      const previous = words[base + column];
      const word = applyDifference(previous, readDifference(reader, bits, slotOrder(slot)), bits, maxima[column]);
      words[base + column] = word;
      journal.noteWord(column, (word - previous) | 0);
    } else {
      readHandle(reader, table, row, column);
    }
    column++;
  } while (reader.flag());
  journal.close();
}

function readHandle(reader: BitReader, table: Table, row: number, index: number): void {
  const column = table.blueprint.columns[index];
  const previous = table.peek(row, index);
  const at = column.kind === "list" ? readSoleEdit(reader, column, previous as Cells, element) : -1;
  if (at >= 0) table.editList(row, index, at, element);
  else table.report(row, index, readChange(reader, column, previous));
}
