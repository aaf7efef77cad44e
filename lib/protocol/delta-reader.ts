import type { Section } from "../schema/blueprint.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import type { RowList } from "../state/rows.js";
import { IS_WORD, type Table } from "../state/table.js";
import { type BitReader, malformed, peek } from "./bits.js";
import { readChange } from "./cell-codec.js";
import { BITS_SHIFT, CODED_MASK, type Coding, COLUMN_SHIFT } from "./coding.js";
import { applyDifference, readDifference } from "./word-codec.js";

/** Applies what `writeDeltas` wrote to these rows, and journals it. */
export function readDeltas(
  reader: BitReader,
  table: Table,
  section: Section,
  coding: Coding,
  { rows, length }: RowList,
): void {
  const { journal } = table;
  for (let index = 0; index < length; index++) {
    journal.reserve();
    if (coding.length > 0) index = readCodedRun(reader, table, coding, rows, index, length);
    else journal.open(rows[index]);
    readIndexed(reader, table, section, coding, rows[index]);
    journal.entries[journal.start + 1] = journal.length;
  }
}

/**
 * Reads records up to one that has an indexed part, or is the last that there is room or need for.
 * It leaves that one's group open, and returns its index. With no calls, the loop stays in registers.
 */
function readCodedRun(
  reader: BitReader,
  table: Table,
  coding: Coding,
  rows: Int32Array,
  first: number,
  length: number,
): number {
  const { words, maxima, journal } = table;
  const stride = table.stride | 0;
  const codedCount = coding.length;
  const { entries } = journal;
  const limit = (entries.length - journal.groupSize) | 0;
  const source = reader.words;
  const last = (length - 1) | 0;
  let position = reader.at | 0;
  let end = journal.length | 0;
  for (let index = first | 0; ; index = (index + 1) | 0) {
    const row = rows[index];
    const base = Math.imul(row, stride);
    const group = end;
    entries[group] = row;
    end = (end + GROUP_HEADER) | 0;
    // The bits from `position` on, of which `known` are good.
    let window = 0;
    let known = 0;
    for (let i = 0; i < codedCount; i++) {
      const coded = coding[i];
      const width = coded & CODED_MASK;
      if (width > known) {
        window = peek(source, position);
        known = 32;
      }
      const step = window & (-1 >>> (32 - width));
      window >>= width;
      known = (known - width) | 0;
      position = (position + width) | 0;
      if (step === 0) continue;
      const column = coded >> COLUMN_SHIFT;
      const at = (base + column) | 0;
      const previous = words[at];
      const word = applyDifference(previous, step, (coded >> BITS_SHIFT) & CODED_MASK, maxima[column]);
      words[at] = word;
      entries[end] = column;
      entries[(end + 1) | 0] = word - previous;
      end = (end + ENTRY_SIZE) | 0;
    }
    if (((source[position >> 5] >> position) & 1) !== 0 || index === last || end > limit) {
      reader.at = position;
      journal.start = group;
      journal.length = end;
      return index;
    }
    position = (position + 1) | 0;
    entries[(group + 1) | 0] = end;
  }
}

function readIndexed(reader: BitReader, table: Table, { first, end }: Section, coding: Coding, row: number): void {
  const { words, journal, handleAt, maxima } = table;
  const { columns } = table.blueprint;
  const base = Math.imul(row, table.stride);
  for (let next = first, i = 0; ; next++) {
    // The flag, and the gap of 0 that usually follows it.
    const lead = peek(reader.words, reader.at) & 0b11;
    reader.moveTo(reader.at + (lead === 0b11 ? 2 : 1));
    if ((lead & 1) === 0) return;
    if (lead !== 0b11) next += reader.golomb(0);
    if (next >= end) malformed("a column is out of range");
    const column = columns[next];
    if (handleAt[next] === IS_WORD) {
      const { bits } = column;
      while (i < coding.length && coding[i] >> COLUMN_SHIFT < next) i++;
      const order = i < coding.length && coding[i] >> COLUMN_SHIFT === next ? coding[i] & CODED_MASK : column.order;
      const previous = words[base + next];
      const word = applyDifference(previous, readDifference(reader, bits, order), bits, maxima[next]);
      words[base + next] = word;
      journal.noteWord(next, (word - previous) | 0);
    } else {
      table.report(row, next, readChange(reader, column, table.get(row, next)));
    }
  }
}
