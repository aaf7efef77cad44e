import { align, NEW_ELEMENT, type Run } from "../schema/align.js";
import { type Cell, type Cells, type Column, NO_CELLS, sameCell } from "../schema/cells.js";
import { type BitReader, type BitWriter, malformed } from "./bits.js";
import { readText, writeText } from "./text-codec.js";
import {
  applyDifference,
  difference,
  differenceBits,
  readDifference,
  readWord,
  writeDifference,
  writeWord,
} from "./word-codec.js";

const KEEP_ORDER = 3;
/** Two flags: the list changes by edits, and there is one. */
const EDITS_FOLLOW = 0b11;

/** Writes a cell whole, for a reader that has no earlier value. */
export function writeCell(writer: BitWriter, column: Column, cell: Cell): void {
  if (typeof cell === "number") return writeWord(writer, column, cell);
  if (typeof cell === "string") return writeText(writer, cell);
  writer.golomb(cell.length / column.element.length, 0);
  writeCells(writer, column.element, cell, 0, cell.length);
}

export function readCell(reader: BitReader, column: Column): Cell {
  if (column.kind === "word") return readWord(reader, column);
  if (column.kind === "text") return readText(reader, column.max);
  const length = reader.bounded(0, column.max, "a list's length");
  return length === 0 ? NO_CELLS : readCells(reader, column.element, length, []);
}

/** Writes the cells from `from` up to `to`, whose columns repeat. */
export function writeCells(
  writer: BitWriter,
  columns: readonly Column[],
  cells: Cells,
  from: number,
  to: number,
): void {
  for (let at = from; at < to;) for (const column of columns) writeCell(writer, column, cells[at++]);
}

/** Appends `count` elements. Every cell takes at least a bit, so a short message stops this soon. */
export function readCells(reader: BitReader, columns: readonly Column[], count: number, cells: Cell[]): Cell[] {
  for (let i = 0; i < count; i++) for (const column of columns) cells.push(readCell(reader, column));
  return cells;
}

/** Writes a cell for a reader that holds `previous`. */
export function writeChange(writer: BitWriter, column: Column, previous: Cell, next: Cell): void {
  const { bits, order } = column;
  if (typeof next === "number") writeDifference(writer, difference(next - (previous as number), bits), bits, order);
  else if (typeof next === "string") writeText(writer, next);
  else writeListChange(writer, column, previous as Cells, next);
}

export function readChange(reader: BitReader, column: Column, previous: Cell): Cell {
  if (typeof previous === "number") {
    return applyDifference(previous, readDifference(reader, column.bits, column.order), column.bits, column.max);
  }
  return typeof previous === "object" && reader.flag() ? readEdits(reader, column, previous) : readCell(reader, column);
}

/** What `writeChange` writes for a list in which only the element `at` changed. Its old cells start `from`. */
export function writeSoleEdit(
  writer: BitWriter,
  { element }: Column,
  previous: Cells,
  from: number,
  next: Cells,
  at: number,
): void {
  writer.flag(true);
  beginEdit(writer, (at / element.length) | 0, 0, 1);
  writePatch(writer, element, previous, from, next, at);
  writer.flag(false);
}

/** Reads such a change into `edited`, and returns where the element starts. For any other, it reads nothing and returns -1. */
export function readSoleEdit(reader: BitReader, { element }: Column, previous: Cells, edited: Cell[]): number {
  const start = reader.at;
  const at = reader.read(2) === EDITS_FOLLOW ? reader.golomb(KEEP_ORDER) * element.length : -1;
  if (at >= 0 && at < previous.length && !reader.flag()) {
    for (let i = 0; i < element.length; i++)
      edited[i] = reader.flag() ? readPatched(reader, element[i], previous[at + i]) : previous[at + i];
    if (!reader.flag()) return at;
  }
  reader.at = start;
  return -1;
}

/** A list changes by edits, unless it is cheaper to send it whole. */
function writeListChange(writer: BitWriter, column: Column, previous: Cells, next: Cells): void {
  const { element } = column;
  const runs = align(column, previous, next);
  // One edit is never swapped for the whole list, so the bytes are those of an edit that a table made in place.
  const changed = runs.filter(({ to, from, isEdited }) => isEdited || from !== to);
  if (changed.length === 1 && changed[0].isEdited && changed[0].count === 1 && previous.length === next.length) {
    const at = changed[0].to * element.length;
    return writeSoleEdit(writer, column, previous, at, next, at);
  }
  const start = writer.length;
  const hasOnlyWords = element.every(({ kind }) => kind === "word");
  const elementBits = element.reduce((sum, { bits }) => sum + bits, 0);
  const wholeBits = hasOnlyWords ? (next.length / element.length) * elementBits + 8 : Infinity;
  writer.flag(true);
  writeEdits(writer, element, previous, next, runs);
  if (writer.length - start <= wholeBits) return;
  writer.truncate(start);
  writer.flag(false);
  writeCell(writer, column, next);
}

/**
 * A cursor moves through the previous list. Each edit is a 1, how many elements to keep first, then
 *   0   patch the next element: for each cell a flag, and its change or, by a second flag, its word
 *   10  insert a number of whole elements
 *   11  move the cursor by a signed number, which removes or reorders
 * A 0 keeps the rest.
 */
function writeEdits(
  writer: BitWriter,
  element: readonly Column[],
  previous: Cells,
  next: Cells,
  runs: readonly Run[],
): void {
  const stride = element.length;
  let cursor = 0;
  let kept = 0;
  const moveTo = (target: number): void => {
    if (target === cursor) return;
    kept = beginEdit(writer, kept, 0b11, 2);
    writer.integer(target - cursor);
  };
  for (const { to, from, isEdited, count } of runs) {
    if (from === NEW_ELEMENT) {
      kept = beginEdit(writer, kept, 0b01, 2);
      writer.golomb(count - 1, 0);
      writeCells(writer, element, next, to * stride, (to + count) * stride);
      continue;
    }
    moveTo(from);
    cursor = from + count;
    if (!isEdited) kept += count;
    for (let i = 0; isEdited && i < count; i++) {
      kept = beginEdit(writer, kept, 0, 1);
      writePatch(writer, element, previous, (from + i) * stride, next, (to + i) * stride);
    }
  }
  moveTo(previous.length / stride);
  writer.flag(false);
}

function writePatch(
  writer: BitWriter,
  element: readonly Column[],
  previous: Cells,
  from: number,
  next: Cells,
  at: number,
): void {
  for (let i = 0; i < element.length; i++) {
    const before = previous[from + i];
    const after = next[at + i];
    if (!writer.flag(!sameCell(before, after))) continue;
    // A reused slot's new value has nothing to do with its old one.
    const { bits, order } = element[i];
    const isFar =
      typeof after === "number" && differenceBits(difference(after - (before as number), bits), bits, order) > bits;
    if (order < bits && writer.flag(isFar)) writer.write(after as number, bits);
    else writeChange(writer, element[i], before, after);
  }
}

function readPatched(reader: BitReader, column: Column, previous: Cell): Cell {
  const { bits, order, max } = column;
  return order < bits && reader.flag()
    ? applyDifference(reader.read(bits), 0, bits, max)
    : readChange(reader, column, previous);
}

function beginEdit(writer: BitWriter, kept: number, code: number, codeBits: number): 0 {
  writer.flag(true);
  writer.golomb(kept, KEEP_ORDER);
  writer.write(code, codeBits);
  return 0;
}

function readEdits(reader: BitReader, column: Column, previous: Cells): Cells {
  const { element, max } = column;
  const stride = element.length;
  // It starts as a copy, so that what keeps its place need not be moved.
  const next = previous.slice();
  let length = 0;
  // No element may be used twice, or a few bytes could double a list again and again.
  let used: Uint8Array | undefined;
  let furthest = 0;
  const skipped: number[] = [];
  let at = 0;
  let isInPlace = true;
  for (let isLast = false; !isLast;) {
    isLast = !reader.flag();
    const kept = isLast ? previous.length : at + reader.golomb(KEEP_ORDER) * stride;
    const isPatch = !isLast && !reader.flag();
    const end = isPatch ? kept + stride : kept;
    if (end > previous.length) malformed("a list edit is out of range");
    if (used) markUsed(used, at, end);
    else furthest = end;
    if (isInPlace) length = at = kept;
    while (at < kept) next[length++] = previous[at++];
    if (isPatch) {
      for (let i = 0; i < stride; i++, at++)
        next[length++] = reader.flag() ? readPatched(reader, element[i], previous[at]) : previous[at];
    } else if (!isLast && reader.flag()) {
      const target = at + reader.integer() * stride;
      if (target < 0 || target > previous.length) malformed("a list edit is out of range");
      if (target < at) used ??= usedUpTo(previous.length, furthest, skipped);
      else skipped.push(at, target);
      at = target;
      isInPlace = false;
    } else if (!isLast) {
      next.length = length;
      length = readCells(reader, element, reader.golomb(0) + 1, next).length;
      isInPlace = false;
    }
  }
  if (next.length > length) next.length = length;
  return length <= max * stride ? next : malformed("a list's length is out of range");
}

function usedUpTo(length: number, furthest: number, skipped: readonly number[]): Uint8Array {
  const used = new Uint8Array(length).fill(1, 0, furthest);
  for (let i = 0; i < skipped.length; i += 2) used.fill(0, skipped[i], skipped[i + 1]);
  return used;
}

function markUsed(used: Uint8Array, from: number, to: number): void {
  for (let at = from; at < to; at++) if (used[at]++ > 0) malformed("a list edit repeats an element");
}
