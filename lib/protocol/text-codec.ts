import { type BitReader, type BitWriter, malformed } from "./bits.js";

const LENGTH_ORDER = 3;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

class Scratch {
  readonly words: Int32Array;
  readonly bytes: Uint8Array;

  constructor(size: number) {
    this.words = new Int32Array((size >> 2) + 2);
    this.bytes = new Uint8Array(this.words.buffer, 0, size);
  }
}

const shared = new Scratch(4096);

/** A view is several times the size of the short string that it is made for, so these are kept. */
const shortViews = Array.from({ length: 64 }, (_, length) => shared.bytes.subarray(0, length));

function scratchFor(size: number): Scratch {
  return size <= shared.bytes.length ? shared : new Scratch(size);
}

export function writeText(writer: BitWriter, text: string): void {
  const { words, bytes } = scratchFor(text.length * 3);
  const { written } = encoder.encodeInto(text, bytes);
  writer.golomb(written, LENGTH_ORDER);
  writer.copy(words, 0, written * 8);
}

export function readText(reader: BitReader, maxBytes: number): string {
  const length = reader.bounded(LENGTH_ORDER, maxBytes, "a string's length");
  if (length * 8 > reader.remaining) malformed("it is cut short");
  const { words, bytes } = scratchFor(length);
  for (let at = 0; at < length; at += 4) words[at >> 2] = reader.read(Math.min(4, length - at) * 8);
  return decodeText(length < shortViews.length ? shortViews[length] : bytes.subarray(0, length));
}

export function encodeText(text: string): Uint8Array {
  return encoder.encode(text);
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    return malformed("a string is not UTF-8");
  }
}
