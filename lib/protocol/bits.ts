import { grown } from "../state/rows.js";

// Bits fill each 32-bit word from its low end, and words are little-endian.

/** The other side sent bytes that the protocol does not allow. */
export class ProtocolError extends Error {
  override readonly name = "ProtocolError";
}

export function malformed(what: string): never {
  throw new ProtocolError(`Malformed message: ${what}`);
}

function wordAt(words: Int32Array, bit: number): number {
  const index = bit >>> 5;
  return (words[index] >>> bit) | ((words[index + 1] << 1) << ~bit);
}

export class BitWriter {
  words = new Int32Array(16);
  /** In bits. Those above it in its word are zero. */
  length = 0;

  /** `value` has no bits above the lowest `count`, which is at most 32. */
  write(value: number, count: number): void {
    const { length } = this;
    const index = length >>> 5;
    if (index + 2 > this.words.length) this.words = grown(this.words, index * 2);
    const { words } = this;
    words[index] |= value << length;
    words[index + 1] = (value >>> 1) >>> ~length;
    this.length = length + count;
  }

  flag(isSet: boolean): boolean {
    this.write(isSet ? 1 : 0, 1);
    return isSet;
  }

  /** Exp-Golomb: values below `2 ** order` take `order + 1` bits, and each doubling two more. */
  golomb(value: number, order: number): void {
    const zeros = 31 - Math.clz32((value >>> order) + 1);
    const width = zeros + order;
    if (zeros + width < 31) {
      const rest = value + (1 << order) - (1 << width);
      this.write(((rest << 1) | 1) << zeros, zeros + 1 + width);
    } else {
      this.longGolomb(value, order, zeros);
    }
  }

  /** Any whole number of at most 53 bits, with its sign: its width, then its bits. */
  integer(value: number): void {
    const size = Math.abs(value);
    const high = Math.floor(size / 2 ** 32);
    const width = high > 0 ? 64 - Math.clz32(high) : 32 - Math.clz32(size);
    this.golomb(width, 0);
    if (width === 0) return;
    // The top bit is always set, so the sign takes its place.
    const bits = value < 0 ? size : size - 2 ** (width - 1);
    this.write(bits | 0, Math.min(width, 32));
    if (width > 32) this.write((bits / 2 ** 32) | 0, width - 32);
  }

  /** Appends the bits of `source` from `from` up to `to`. It has a spare word after them. */
  copy(source: Int32Array, from: number, to: number): void {
    for (; to - from > 32; from += 32) this.write(wordAt(source, from), 32);
    if (to > from) this.write(wordAt(source, from) & (-1 >>> (from - to)), to - from);
  }

  truncate(length: number): void {
    this.words[length >>> 5] &= ~(-1 << length);
    this.length = length;
  }

  /** A copy in a buffer of its own, so that no link can reach another peer's bytes through it. */
  toBytes(): Uint8Array {
    return new Uint8Array(this.words.buffer, 0, (this.length + 7) >>> 3).slice();
  }

  private longGolomb(value: number, order: number, zeros: number): void {
    this.write(1 << zeros, zeros + 1);
    this.write(((value >>> 0) + 2 ** order - 2 ** (zeros + order)) | 0, zeros + order);
  }
}

const KEPT_BYTES = 1 << 20;
const SPARE_BYTES = 8;

export class BitReader {
  private bytes = new Uint8Array(64);
  private words = new Int32Array(this.bytes.buffer);
  private at = 0;
  private end = 0;

  /** Copies the message, which aligns it and leaves spare words to look ahead into. */
  load(message: Uint8Array): this {
    const needed = message.length + SPARE_BYTES;
    if (needed > this.bytes.length || this.bytes.length > Math.max(KEPT_BYTES, 4 * needed)) {
      this.words = new Int32Array((needed >> 1) + 1);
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
    const bits = wordAt(this.words, this.at) & (-1 >>> -count);
    this.skip(count);
    return bits;
  }

  flag(): boolean {
    return this.read(1) === 1;
  }

  golomb(order: number): number {
    const bits = wordAt(this.words, this.at);
    const zeros = 31 - Math.clz32(bits & -bits);
    const width = zeros + order;
    if (bits === 0 || zeros + width >= 31) return this.longGolomb(zeros, order);
    this.skip(zeros + 1 + width);
    return ((bits >>> (zeros + 1)) & ((1 << width) - 1)) + (1 << width) - (1 << order);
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
    const top = width < 31 ? 1 << (width - 1) : 2 ** (width - 1);
    return bits >= top ? -bits : bits + top;
  }

  /** Only the zeros that fill the last byte may be left. */
  finish(): void {
    const { remaining } = this;
    if (remaining >= 8 || (remaining > 0 && this.read(remaining) !== 0)) malformed("it goes on past its end");
  }

  private skip(count: number): void {
    if ((this.at += count) > this.end) malformed("it is cut short");
  }

  private longGolomb(zeros: number, order: number): number {
    this.skip(zeros < 0 ? 32 : zeros + 1);
    const width = zeros + order;
    if (zeros < 0 || width > 32) malformed("a number is too long");
    return (this.read(width) >>> 0) + 2 ** width - 2 ** order;
  }
}
