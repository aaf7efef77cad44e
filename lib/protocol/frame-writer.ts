import type { RowList } from "../state/rows.js";
import { BitWriter, type Slab } from "./bits.js";
import { writeCells } from "./cell-codec.js";
import { Block, BLOCK_BITS, MESSAGE_ORDER, Packet, REASONS, type WireReason } from "./frame-format.js";
import type { Message } from "./message.js";
import { writeRows } from "./row-codec.js";
import type { SectionEncoder } from "./section-encoder.js";

/** Puts a frame together from encoded records. Call it in the order that `Block` gives. */
export class FrameWriter {
  private readonly out = new BitWriter();
  private tableIndex = 0;
  hasBlocks = false;

  /** The bits of the frame so far. */
  get length(): number {
    return this.out.length;
  }

  /** `ticks` have passed since the last frame on this channel. */
  begin(ticks: number): void {
    this.out.clear();
    this.out.write(Packet.Frame, 8);
    this.out.integer(ticks - 1);
    this.tableIndex = 0;
    this.hasBlocks = false;
  }

  /** `wireRows` is `rows` as the reader knows them, where that differs. */
  spawn(encoder: SectionEncoder, rows: RowList, idOf: (row: number) => number, wireRows = rows): void {
    if (!this.block(encoder.table.type.index, Block.Spawn, 0, wireRows)) return;
    for (let i = 0, next = 1; i < rows.length; i++) {
      const id = idOf(rows.rows[i]);
      this.out.integer(id - next);
      next = id + 1;
    }
    encoder.writeWholes(this.out, rows);
  }

  state(encoder: SectionEncoder, rows: RowList, wireRows = rows): void {
    if (this.block(encoder.table.type.index, Block.State, encoder.index, wireRows)) encoder.writeWholes(this.out, rows);
  }

  delta(encoder: SectionEncoder, rows: RowList, isSweep = false): void {
    const kind = isSweep ? Block.Sweep : Block.Delta;
    if (this.block(encoder.table.type.index, kind, encoder.index, rows)) encoder.writeDeltas(this.out, rows);
  }

  revoke(encoder: SectionEncoder, rows: RowList): void {
    this.block(encoder.table.type.index, Block.Revoke, encoder.index, rows);
  }

  drop(tableIndex: number, reason: WireReason, rows: RowList): void {
    this.block(tableIndex, Block.Drop, REASONS.indexOf(reason), rows);
  }

  despawn(tableIndex: number, reason: WireReason, rows: RowList): void {
    this.block(tableIndex, Block.Despawn, REASONS.indexOf(reason), rows);
  }

  finish(messages: readonly Message[], slab?: Slab): Uint8Array {
    const { out } = this;
    out.flag(false);
    for (const { type, cells } of messages) {
      out.flag(true);
      out.golomb(type.index, MESSAGE_ORDER);
      writeCells(out, type.columns, cells, 0, cells.length);
    }
    out.flag(false);
    return out.toBytes(slab);
  }

  /** A block's header and its rows. False if it has none. */
  private block(tableIndex: number, kind: number, variant: number, rows: RowList): boolean {
    if (rows.length === 0) return false;
    const { out } = this;
    out.flag(true);
    out.golomb(tableIndex - this.tableIndex, 0);
    out.write(kind, BLOCK_BITS);
    out.golomb(variant, 0);
    if (kind !== Block.Sweep) writeRows(out, rows);
    this.tableIndex = tableIndex;
    return (this.hasBlocks = true);
  }
}
