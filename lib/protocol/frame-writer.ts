import { BitWriter } from "./bits.js";
import { writeCells } from "./cell-codec.js";
import { MESSAGE_ORDER, Packet } from "./frame-format.js";
import type { Message } from "./message.js";

/** `ticks` have passed since the last frame on this channel. Blocks may follow. */
export function beginFrame(out: BitWriter, ticks: number): void {
  out.clear();
  out.write(Packet.Frame, 8);
  out.integer(ticks - 1);
}

export function finishFrame(out: BitWriter, messages: readonly Message[]): BitWriter {
  out.flag(false);
  for (const { type, cells } of messages) {
    out.flag(true);
    out.golomb(type.index, MESSAGE_ORDER);
    writeCells(out, type.columns, cells, 0, cells.length);
  }
  out.flag(false);
  return out;
}

/** A frame with no state, of the same tick as the last. */
export function messageFrame(messages: readonly Message[]): Uint8Array {
  const out = new BitWriter();
  beginFrame(out, 0);
  return finishFrame(out, messages).toBytes();
}
