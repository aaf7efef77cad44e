import { grown, lowestBit } from "../state/rows.js";

// Bits fill each 32-bit word from its low end, and words are little-endian.

/** The other side sent bytes that the protocol does not allow. */
export class ProtocolError extends Error {
  override readonly name = "ProtocolError";
}

export function malformed(what: string): never {
  throw new ProtocolError(`Malformed message: ${what}`);
}

// These take the position as an argument, so that a hot loop can keep it in a register.

/** The 32 bits from this position on. */
export function peek(words: Int32Array, position: number): number {
  const index = position >> 5;
  return (words[index] >>> position) | ((words[index + 1] << 1) << ~position);
}

/** Adds bits at the end of what is written, and zeroes what follows them. */
export function put(words: Int32Array, position: number, bits: number): void {
  const index = position >> 5;
  words[index] |= bits << position;
  words[index + 1] = (bits >>> 1) >>> ~position;
}

export function lowBits(bits: number, count: number): number {
  return bits & (-1 >>> (32 - count));
}

// Exp-Golomb: some zeros, a one, and a number of `zeros + order` bits. Values below `2 ** order`
// take `order + 1` bits, and each doubling two more.

export function golombSize(value: number, order: number): number {
  return 63 - 2 * Math.clz32(((value >>> order) + 1) | 0) + order;
}

/** The bits of a code whose size is at most `SHORT_CODE`. */
export function shortGolomb(value: number, order: number, size: number): number {
  const zeros = (size - order) >> 1;
  return (((value - golombBase(zeros, order)) << 1) | 1) << zeros;
}

/** The least value whose code has this many zeros. */
function golombBase(zeros: number, order: number): number {
  return ((1 << zeros) - 1) << order;
}

/** A code of up to this size is handled in one piece, with room for two more bits. */
export const SHORT_CODE = 30;

/** A buffer of up to this size is always kept. */
const KEPT_BYTES = 16 << 10;

export class BitWriter {
  words = new Int32Array(16);
  /** In bits. Those above it in its word are zero. */
  length = 0;
  private smallUses = 0;

  get byteLength(): number {
    return (this.length + 7) >> 3;
  }

  /** The words, with room for `count` more. */
  reserve(count: number): Int32Array {
    const needed = (this.length >> 5) + count;
    if (needed > this.words.length) this.words = grown(this.words, needed + (needed >> 1));
    return this.words;
  }

  /** `value` has no bits above the lowest `count`, which is at most 32. */
  write(value: number, count: number): void {
    put(this.reserve(2), this.length, value);
    this.length += count;
  }

  flag(isSet: boolean): boolean {
    this.write(isSet ? 1 : 0, 1);
    return isSet;
  }

  golomb(value: number, order: number): void {
    const size = golombSize(value, order);
    if (size <= SHORT_CODE) return this.write(shortGolomb(value, order, size), size);
    const zeros = (size - order) >> 1;
    this.write(1 << zeros, zeros + 1);
    this.write((value - golombBase(zeros, order)) | 0, zeros + order);
  }

  /** Any whole number of at most 53 bits, with its sign: its width, then its bits. */
  integer(value: number): void {
    if (value === 0) return this.golomb(0, 0);
    const size = Math.abs(value);
    const high = Math.floor(size / 2 ** 32);
    const width = high > 0 ? 64 - Math.clz32(high) : 32 - Math.clz32(size);
    this.golomb(width, 0);
    // The top bit is always set, so the sign takes its place.
    const bits = value < 0 ? size : size - POWERS[width - 1];
    this.write(bits | 0, Math.min(width, 32));
    if (width > 32) this.write((bits / 2 ** 32) | 0, width - 32);
  }

  /** Appends the bits of `source` from `from` up to `to`. It has a spare word after them. */
  copy(source: Int32Array, from: number, to: number): void {
    const words = this.reserve(((to - from) >> 5) + 3);
    let position = this.length;
    let open = words[position >> 5];
    for (; to - from > 32; from = (from + 32) | 0, position = (position + 32) | 0) {
      const bits = peek(source, from);
      words[position >> 5] = open | (bits << position);
      open = (bits >>> 1) >>> ~position;
    }
    words[position >> 5] = open;
    if (to > from) put(words, position, lowBits(peek(source, from), to - from));
    this.length = position + to - from;
  }

  /** Starts again. A buffer that a large join grew is given up once it has long been too large. */
  clear(): void {
    const needed = Math.max(KEPT_BYTES / 4, this.length >> 5);
    this.smallUses = this.words.length > 2 * needed ? this.smallUses + 1 : 0;
    if (this.smallUses > 16) this.words = new Int32Array(needed + (needed >> 2));
    this.truncate(0);
  }

  truncate(length: number): void {
    this.words[length >> 5] &= ~(-1 << length);
    this.length = length;
  }

  /** A copy, in a buffer of its own unless a slab is given. */
  toBytes(slab?: Slab): Uint8Array {
    const size = this.byteLength;
    if (slab && size <= SLAB_BYTES / 4) return slab.take(this.words, size);
    return new Uint8Array(this.words.buffer, 0, size).slice();
  }
}

const SLAB_BYTES = 16 << 10;

/**
 * Cuts small packets from one buffer, as making a buffer costs more than filling it. A link can reach
 * all of it through `buffer`, so every packet of one slab must go to the same peers.
 */
export class Slab {
  private buffer = new ArrayBuffer(0);
  private words = new Int32Array(0);
  private used = 0;

  take(source: Int32Array, size: number): Uint8Array {
    const count = (size + 3) >> 2;
    if (this.used + count > this.words.length) {
      this.buffer = new ArrayBuffer(Math.min(SLAB_BYTES, count * 256, Math.max(count, this.words.length * 2) * 4));
      this.words = new Int32Array(this.buffer);
      this.used = 0;
    }
    const { words, used } = this;
    if (count > 96) words.set(source.subarray(0, count), used);
    else for (let i = 0; i < count; i++) words[used + i] = source[i];
    this.used += count;
    return new Uint8Array(this.buffer, used * 4, size);
  }
}

const POWERS = Array.from({ length: 54 }, (_, exponent) => 2 ** exponent);

const SPARE_BYTES = 8;

export class BitReader {
  private bytes = new Uint8Array(64);
  words = new Int32Array(this.bytes.buffer);
  at = 0;
  private end = 0;

  /** Copies the message, which aligns it and leaves spare words to look ahead into. */
  load(message: Uint8Array): this {
    const needed = message.length + SPARE_BYTES;
    if (needed > this.bytes.length || this.bytes.length > 4 * Math.max(KEPT_BYTES, needed)) {
      this.words = new Int32Array(Math.ceil(needed / 3));
      this.bytes = new Uint8Array(this.words.buffer);
    }
    this.bytes.set(message);
    this.at = 0;
    this.end = message.length * 8;
    return this;
  }

  get remaining(): number {
    return this.end - this.at;
  }

  /** From 1 to 32 bits, as a signed word. */
  read(count: number): number {
    const bits = lowBits(peek(this.words, this.at), count);
    this.skip(count);
    return bits;
  }

  flag(): boolean {
    const { at } = this;
    if (at >= this.end) malformed("it is cut short");
    this.at = at + 1;
    return (this.words[at >> 5] & (1 << at)) !== 0;
  }

  golomb(order: number): number {
    const window = peek(this.words, this.at);
    const zeros = lowestBit(window);
    const size = 2 * zeros + 1 + order;
    if (size > SHORT_CODE) return this.longGolomb(zeros, order);
    this.skip(size);
    return (((window >> (zeros + 1)) & ((1 << (zeros + order)) - 1)) + golombBase(zeros, order)) | 0;
  }

  /** A Golomb code that may be no more than `max`. */
  bounded(order: number, max: number, what: string): number {
    const value = this.golomb(order);
    return value <= max ? value : malformed(`${what} is out of range`);
  }

  integer(): number {
    const width = this.bounded(0, 53, "a number");
    if (width === 0) return 0;
    let bits = this.read(Math.min(width, 32)) >>> 0;
    if (width > 32) bits += this.read(width - 32) * 2 ** 32;
    const top = POWERS[width - 1];
    const value = bits >= top ? -bits : bits + top;
    // Arithmetic on doubles gives a double, and one id or tick like that would slow all that touches it.
    return width < 31 ? value | 0 : value;
  }

  /** Only the zeros that fill the last byte may be left. */
  finish(): void {
    const { remaining } = this;
    if (remaining >= 8 || (remaining > 0 && this.read(remaining) !== 0)) malformed("it goes on past its end");
  }

  moveTo(position: number): void {
    if ((this.at = position) > this.end) malformed("it is cut short");
  }

  private skip(count: number): void {
    if ((this.at += count) > this.end) malformed("it is cut short");
  }

  private longGolomb(zeros: number, order: number): number {
    this.skip(Math.min(32, zeros + 1));
    const width = zeros + order;
    if (zeros > 31 || width > 32) malformed("a number is too long");
    return (this.read(width) >>> 0) + POWERS[width] - POWERS[order];
  }
}
