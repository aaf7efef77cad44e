import type { Welcome } from "../protocol/handshake.js";

/**
 * A recording is MAGIC, a 32-bit format version, and then records: a 32-bit length, a 32-bit
 * checksum and that many bytes. The first record is the header, as JSON. Each later one is a frame,
 * and an empty one ends the file. Numbers are little-endian.
 */
const FORMAT_VERSION = 1;

// As in PNG, the last bytes show whether the file was changed as text on its way.
const MAGIC = Uint8Array.from("TICKWIRE\r\n\n\x80", (character) => character.charCodeAt(0));
const NAME_LENGTH = 8;
const PREFIX_BYTES = MAGIC.length + 4;
const RECORD_HEADER_BYTES = 8;

export type Header = Pick<Welcome, "manifest" | "peerId" | "tickRate" | "periods">;

/** The file is not a recording that this version can open. */
export class RecordingError extends Error {
  override readonly name = "RecordingError";
}

export function encodePrefix(): Uint8Array {
  const bytes = new Uint8Array(PREFIX_BYTES);
  bytes.set(MAGIC);
  new DataView(bytes.buffer).setUint32(MAGIC.length, FORMAT_VERSION, true);
  return bytes;
}

export function encodeRecord(payload: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(RECORD_HEADER_BYTES + payload.length);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, payload.length, true);
  view.setInt32(4, checksum(payload), true);
  bytes.set(payload, RECORD_HEADER_BYTES);
  return bytes;
}

/** The whole records of a file, and why they stop early, if they do. */
export function decodeRecords(file: Uint8Array): { records: Uint8Array[]; problem: string | undefined } {
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  checkPrefix(file, view);
  const records: Uint8Array[] = [];
  for (let at = PREFIX_BYTES; ;) {
    const start = at + RECORD_HEADER_BYTES;
    const end = start <= file.length ? start + view.getUint32(at, true) : Infinity;
    if (end > file.length) return { records, problem: "the file is cut short" };
    const payload = file.subarray(start, end);
    if (checksum(payload) !== view.getInt32(at + 4, true))
      return { records, problem: `the file is damaged at byte ${at}` };
    if (payload.length === 0)
      return { records, problem: end < file.length ? "more bytes follow the end of the recording" : undefined };
    records.push(payload);
    at = end;
  }
}

function checkPrefix(file: Uint8Array, view: DataView): void {
  const mismatch = MAGIC.findIndex((byte, at) => at >= file.length || file[at] !== byte);
  if (file.length === 0) throw new RecordingError("The file is empty");
  if (mismatch >= 0 && mismatch < NAME_LENGTH)
    throw new RecordingError("This is not a tickwire recording. If it is compressed, unpack it first");
  if (file.length < PREFIX_BYTES) throw new RecordingError("The recording is cut short before its header");
  if (mismatch >= 0) throw new RecordingError("The recording was changed as if it were text: copy it again, as binary");
  const version = view.getUint32(MAGIC.length, true);
  if (version !== FORMAT_VERSION) {
    throw new RecordingError(
      `The recording has format ${version}, and this tickwire reads format ${FORMAT_VERSION}: update tickwire`,
    );
  }
}

// FNV-1a.
function checksum(bytes: Uint8Array): number {
  let hash = 0x811c_9dc5 | 0;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at], 0x0100_0193);
  return hash;
}
