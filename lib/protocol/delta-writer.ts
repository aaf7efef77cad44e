import type { Section } from "../schema/blueprint.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import { IS_WORD, type Table } from "../state/table.js";
import { type BitWriter, CODE_WORDS, put, putGolomb } from "./bits.js";
import { writeChange } from "./cell-codec.js";
import { BITS_SHIFT, CODED_MASK, type Coding, COLUMN_SHIFT } from "./coding.js";
import type { Records } from "./records.js";
import { difference, putDifference } from "./word-codec.js";

/**
 * Writes a record for each group of the journal that has entries in the section:
 *
 *   the step of each word in the coding, or 0 if it has none that fits
 *   for each other entry: a 1, the gap to its column, and its change. For a word that did not
 *     fit its field, the field's width is the order of the code
 *   a 0
 */
export function writeDeltas(records: Records, table: Table, section: Section, coding: Coding): void {
  const { writer } = records;
  const { journal, rowWords } = table;
  const { entries } = journal;
  const length = journal.length | 0;
  const { first, end } = section;
  const spans = records.reserve(rowWords);
  const changed = records.rows.words;
  const rows = records.list.reserve(Math.min(rowWords * 32, (length / (GROUP_HEADER + ENTRY_SIZE)) | 0));
  const room = (end - first + 1) * CODE_WORDS;
  const codedCount = coding.length;
  const hasOtherSections = table.blueprint.sections.length > 1;
  let out = writer.reserve(room);
  let limit = (out.length - room) << 5;
  let position = 0;
  let count = 0;
  for (let group = 0, next = 0; group < length; group = next) {
    let from = group + GROUP_HEADER;
    let to = (next = entries[group + 1]);
    if (hasOtherSections) {
      while (from < to && entries[from] < first) from += ENTRY_SIZE;
      while (from < to && entries[to - ENTRY_SIZE] >= end) to -= ENTRY_SIZE;
      if (from === to) continue;
    }
    const row = entries[group];
    spans[row << 1] = position;
    if (position > limit) {
      writer.length = position;
      out = writer.reserve(room);
      limit = (out.length - room) << 5;
    }
    // Fields gather in `pending`, which saves most trips to memory.
    let pending = 0;
    let pendingSize = 0;
    let uncoded = to - from;
    for (let i = 0, at = from; i < codedCount; i++) {
      const coded = coding[i];
      const width = coded & CODED_MASK;
      if (((pendingSize + width) | 0) > 32) {
        put(out, position, pending);
        position = (position + pendingSize) | 0;
        pending = pendingSize = 0;
      }
      // An entry whose column is not in the coding is passed over, and the same field tried again.
      const lead = at < to ? (entries[at] - (coded >> COLUMN_SHIFT)) | 0 : 1;
      if (lead <= 0) at = (at + ENTRY_SIZE) | 0;
      if (lead < 0) {
        i--;
        continue;
      }
      if (lead === 0) {
        const step = difference(entries[(at - 1) | 0], (coded >> BITS_SHIFT) & CODED_MASK);
        if (fitsField(step, width)) {
          pending |= step << pendingSize;
          uncoded = (uncoded - ENTRY_SIZE) | 0;
        }
      }
      pendingSize = (pendingSize + width) | 0;
    }
    if (pendingSize > 0) put(out, position, pending);
    position += pendingSize;
    if (uncoded > 0) {
      writer.length = position;
      writeIndexed(writer, table, first, coding, row, from, to);
      position = writer.length | 0;
      out = writer.words;
    }
    // The closing 0 is there already, unless it ends a word: nothing may have zeroed the next.
    if ((++position & 31) === 0) out[position >> 5] = 0;
    spans[(row << 1) + 1] = position;
    changed[row >> 5] |= 1 << row;
    rows[count++] = row;
  }
  writer.length = position;
  records.list.length = count;
}

function fitsField(step: number, width: number): boolean {
  return step !== 0 && 32 - Math.clz32(step) <= width;
}

function writeIndexed(
  writer: BitWriter,
  table: Table,
  first: number,
  coding: Coding,
  row: number,
  from: number,
  to: number,
): void {
  const { handleAt } = table;
  const { entries } = table.journal;
  const { columns } = table.blueprint;
  const room = (to - from + 1) * CODE_WORDS;
  let out = writer.reserve(room);
  let position = writer.length;
  for (let at = from, i = 0, next = first; at < to; at += ENTRY_SIZE) {
    const index = entries[at];
    const column = columns[index];
    const isWord = handleAt[index] === IS_WORD;
    const step = isWord ? difference(entries[at + 1], column.bits) : 0;
    while (i < coding.length && coding[i] >> COLUMN_SHIFT < index) i++;
    const width = i < coding.length && coding[i] >> COLUMN_SHIFT === index ? coding[i] & CODED_MASK : 0;
    if (fitsField(step, width)) continue;
    put(out, position, index === next ? 0b11 : 1);
    position = index === next ? position + 2 : putGolomb(out, position + 1, index - next, 0);
    next = index + 1;
    if (isWord) {
      position = putDifference(out, position, step, column.bits, width || column.order);
    } else {
      writer.length = position;
      writeChange(writer, column, table.previousAt(row, at), table.get(row, index));
      position = writer.length;
      out = writer.reserve(room);
    }
  }
  writer.length = position;
}
