import type { Section } from "../schema/blueprint.js";
import { ENTRY_SIZE } from "../state/journal.js";
import { IS_WORD, type Table } from "../state/table.js";
import type { BitReader, BitWriter } from "./bits.js";
import { readCell, readChange, writeCell, writeChange } from "./cell-codec.js";
import type { Coding } from "./coding.js";
import { applyDifference, difference, readDifference, writeDifference } from "./word-codec.js";

// A record is one section of one row. It leans on no other record, so any can go to any peer.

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

/**
 * Writes the journal's entries from `from` up to `to`: first the step of each word in the coding,
 * 0 if it has none; then, for each other entry, a 1, the gap to its column and its change; then a 0.
 */
export function writeDelta(
  writer: BitWriter,
  table: Table,
  section: Section,
  coding: Coding,
  row: number,
  from: number,
  to: number,
): void {
  const { words, journal, blueprint } = table;
  const { entries } = journal;
  const base = row * table.stride;
  let uncoded = to - from;
  for (let i = 0, at = from; i < coding.length; i += 2) {
    const column = coding[i];
    const { bits } = blueprint.columns[column];
    while (at < to && entries[at] < column) at += ENTRY_SIZE;
    const step = at < to && entries[at] === column ? difference(entries[at + 1], words[base + column], bits) : 0;
    if (step !== 0) uncoded -= ENTRY_SIZE;
    writeDifference(writer, step, bits, coding[i + 1]);
  }
  if (uncoded > 0) writeIndexed(writer, table, section, coding, row, from, to);
  writer.write(0, 1);
}

function writeIndexed(
  writer: BitWriter,
  table: Table,
  section: Section,
  coding: Coding,
  row: number,
  from: number,
  to: number,
): void {
  const { entries } = table.journal;
  for (let at = from, i = 0, next = section.first; at < to; at += ENTRY_SIZE) {
    const index = entries[at];
    const column = table.blueprint.columns[index];
    const isWord = table.handleAt[index] === IS_WORD;
    const step = isWord ? difference(entries[at + 1], table.words[row * table.stride + index], column.bits) : 0;
    while (i < coding.length && coding[i] < index) i += 2;
    if (step !== 0 && i < coding.length && coding[i] === index) continue;
    if (index === next) {
      writer.write(0b11, 2);
    } else {
      writer.write(1, 1);
      writer.golomb(index - next, 0);
    }
    next = index + 1;
    if (isWord) writeDifference(writer, step, column.bits, column.order);
    else writeChange(writer, column, table.previousAt(at), table.get(row, index));
  }
}

/** Applies a delta to its row, and notes each cell in the journal's open group. */
export function readDelta(reader: BitReader, table: Table, { first, end }: Section, coding: Coding, row: number): void {
  const { words, journal } = table;
  const { columns } = table.blueprint;
  const base = row * table.stride;
  for (let i = 0; i < coding.length; i += 2) {
    const index = coding[i];
    const step = readDifference(reader, columns[index].bits, coding[i + 1]);
    if (step === 0) continue;
    journal.noteWord(index, words[base + index]);
    words[base + index] = applyDifference(words[base + index], step, columns[index]);
  }
  for (let next = first; reader.flag();) {
    const index = next + reader.bounded(0, end - next - 1, "a column");
    table.report(row, index, readChange(reader, columns[index], table.get(row, index)));
    next = index + 1;
  }
}
