import type { Column } from "../schema/cells.js";
import { type BitReader, type BitWriter, golombSize, malformed } from "./bits.js";

/** A word wider than this often holds far less, so it says which of these widths it needs. */
const NARROW_BITS = 18;
const SHORT_WIDTHS = [0, 8, NARROW_BITS];
const FULL_WIDTH = SHORT_WIDTHS.length;

export function writeWord(writer: BitWriter, { bits }: Column, word: number): void {
  if (bits <= NARROW_BITS) return writer.write(word, bits);
  const small = difference(word, 32);
  const size = small === 0 ? 0 : small >>> 8 === 0 ? 1 : small >>> NARROW_BITS === 0 ? 2 : FULL_WIDTH;
  writer.write(size, 2);
  if (size === FULL_WIDTH) writer.write(word, bits);
  else writer.write(small, SHORT_WIDTHS[size]);
}

export function readWord(reader: BitReader, { bits, max }: Column): number {
  const size = bits <= NARROW_BITS ? FULL_WIDTH : reader.read(2);
  if (size === FULL_WIDTH) return applyDifference(reader.read(bits), 0, 32, max);
  return size === 0 ? 0 : applyDifference(0, reader.read(SHORT_WIDTHS[size]), 32, max);
}

/** A word's change, taken the shorter way round, with small steps either way as small numbers. */
export function difference(change: number, bits: number): number {
  const shortest = (change << (32 - bits)) >> (32 - bits);
  return (shortest << 1) ^ (shortest >> 31);
}

export function writeDifference(writer: BitWriter, step: number, bits: number, order: number): void {
  if (order < bits) writer.golomb(step, order);
  else writer.write(step, bits);
}

export function readDifference(reader: BitReader, bits: number, order: number): number {
  return order < bits ? reader.golomb(order) | 0 : reader.read(bits);
}

export function differenceBits(step: number, bits: number, order: number): number {
  return order < bits ? golombSize(step, order) : bits;
}

export function applyDifference(previous: number, step: number, bits: number, max: number): number {
  const word = (previous + ((step >>> 1) ^ ((step << 31) >> 31))) & (-1 >>> (32 - bits));
  return word >>> 0 <= max >>> 0 ? word : malformed("a value is outside its type's range");
}
