import type { Column } from "../schema/cells.js";
import { type BitReader, type BitWriter, malformed } from "./bits.js";

/** A word wider than this often holds far less, so it says which of these widths it needs. */
const NARROW_BITS = 18;
const SHORT_WIDTHS = [0, 8, NARROW_BITS];
const FULL_WIDTH = SHORT_WIDTHS.length;

function zigzag(value: number): number {
  return (value << 1) ^ (value >> 31);
}

function unzigzag(value: number): number {
  return (value >>> 1) ^ -(value & 1);
}

export function writeWord(writer: BitWriter, { bits }: Column, word: number): void {
  if (bits <= NARROW_BITS) return writer.write(word, bits);
  const small = zigzag(word);
  const size = small === 0 ? 0 : small >>> 8 === 0 ? 1 : small >>> NARROW_BITS === 0 ? 2 : FULL_WIDTH;
  writer.write(size, 2);
  if (size === FULL_WIDTH) writer.write(word, bits);
  else writer.write(small, SHORT_WIDTHS[size]);
}

export function readWord(reader: BitReader, { bits, max }: Column): number {
  const size = bits <= NARROW_BITS ? FULL_WIDTH : reader.read(2);
  if (size === 0) return 0;
  return inRange(size === FULL_WIDTH ? reader.read(bits) : unzigzag(reader.read(SHORT_WIDTHS[size])), max);
}

/** The shorter way round from one word to another, with small steps either way as small numbers. */
export function difference(previous: number, next: number, bits: number): number {
  return zigzag(((next - previous) << -bits) >> -bits);
}

export function writeDifference(writer: BitWriter, step: number, bits: number, order: number): void {
  if (order < bits) writer.golomb(step, order);
  else writer.write(step, bits);
}

export function readDifference(reader: BitReader, bits: number, order: number): number {
  return order < bits ? reader.golomb(order) | 0 : reader.read(bits);
}

export function differenceBits(step: number, bits: number, order: number): number {
  return order < bits ? 2 * (31 - Math.clz32((step >>> order) + 1)) + 1 + order : bits;
}

export function applyDifference(previous: number, step: number, { bits, max }: Column): number {
  return inRange((previous + unzigzag(step)) & (-1 >>> -bits), max);
}

function inRange(word: number, max: number): number {
  return word >>> 0 <= max ? word : malformed("a value is outside its type's range");
}
