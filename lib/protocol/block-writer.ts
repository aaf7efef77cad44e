import type { RowList } from "../state/rows.js";
import type { BitWriter } from "./bits.js";
import { Block, BLOCK_BITS, REASONS, type WireReason } from "./frame-format.js";
import { writeRows } from "./row-codec.js";
import type { SectionEncoder } from "./section-encoder.js";

/** Writes one frame's blocks from encoded records. Call it in the order that `Block` gives. */
export class BlockWriter {
  private tableIndex = 0;

  constructor(private readonly out: BitWriter) {}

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
    return true;
  }
}
