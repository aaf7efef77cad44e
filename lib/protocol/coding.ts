import type { Column } from "../schema/cells.js";
import { type BitReader, type BitWriter, malformed } from "./bits.js";

// A slot says in one word how a column is coded, as each array that a hot loop reads has its price.
export const slotWidth = (slot: number): number => slot & 63;
/** 0 for a string or list. */
export const slotBits = (slot: number): number => (slot >> 6) & 63;
export const slotOrder = (slot: number): number => (slot >> 12) & 63;
export const slotOffset = (slot: number): number => slot >> 18;

const plainSlot = ({ bits, order }: Column): number => (bits << 6) | (order << 12);

/** As many as a slot's offset has room for. */
export const MAX_CODED_COLUMNS = 255;
const WIDTH_BITS = 5;

/**
 * How a block's changes are coded. It lists the words of section 0 that change in most rows: each
 * row has a field of fixed width for the step of such a word, which then needs no index.
 */
export class Coding {
  /** They ascend. */
  readonly columns: number[] = [];
  readonly slots: Int32Array;
  /** The bits of one row's fields. */
  size = 0;

  constructor(private readonly shapes: readonly Column[]) {
    this.slots = Int32Array.from(shapes, plainSlot);
  }

  /** A step that does not fit the field goes in a record, with the width as the order of its code. */
  add(column: number, width: number): void {
    this.slots[column] = width | (this.shapes[column].bits << 6) | (width << 12) | (this.size << 18);
    this.size += width;
    this.columns.push(column);
  }

  clear(): void {
    for (let column; (column = this.columns.pop()) !== undefined;) this.slots[column] = plainSlot(this.shapes[column]);
    this.size = 0;
  }
}

export function writeCoding(writer: BitWriter, { columns, slots }: Coding): void {
  writer.golomb(columns.length, 0);
  let next = 0;
  for (const column of columns) {
    writer.golomb(column - next, 0);
    writer.write(slotWidth(slots[column]) - 1, WIDTH_BITS);
    next = column + 1;
  }
}

/** Every column is below `end`. */
export function readCoding(reader: BitReader, coding: Coding, end: number): void {
  coding.clear();
  for (let count = reader.bounded(0, MAX_CODED_COLUMNS, "a coding"), next = 0; count > 0; count--) {
    const column = next + reader.bounded(0, end - next - 1, "a column");
    if (slotBits(coding.slots[column]) === 0) malformed("a string or list is coded as a word");
    coding.add(column, reader.read(WIDTH_BITS) + 1);
    next = column + 1;
  }
}

export function fitsField(step: number, slot: number): boolean {
  return step !== 0 && 32 - Math.clz32(step) <= slotWidth(slot);
}
