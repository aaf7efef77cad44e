import { grown, RowList, RowSet } from "../state/rows.js";
import { BitWriter, lowBits, peek } from "./bits.js";

/** Unused for this long, as whole records are after a join, the spans are given up. */
const KEPT_TICKS = 16;

/**
 * One tick's records, end to end, with each row's first and last bit. A record is one section of
 * one row. It leans on no other record, so any can go to any peer.
 */
export class Records {
  readonly rows = new RowSet();
  readonly list = new RowList();
  readonly writer = new BitWriter();
  private spans = new Int32Array(0);
  private idleTicks = 0;

  /** Makes room for the rows that this many words of a RowSet cover. */
  reserve(rowWords: number): Int32Array {
    this.rows.reserve(rowWords);
    if (rowWords * 64 > this.spans.length) this.spans = grown(this.spans, rowWords * 64);
    return this.spans;
  }

  add(row: number, start: number, end: number): void {
    const spans = this.reserve((row >> 5) + 1);
    spans[row * 2] = start;
    spans[row * 2 + 1] = end;
    this.rows.add(row);
  }

  bitsOf(row: number): number {
    return this.spans[row * 2 + 1] - this.spans[row * 2];
  }

  copyTo(out: BitWriter, { rows, length }: RowList): void {
    const { spans } = this;
    const source = this.writer.words;
    let words = out.reserve(3);
    let position = out.length | 0;
    // The word that is being filled stays in a register: reading it back would stall each record.
    let open = words[position >> 5];
    for (let i = 0; i < length; i++) {
      const at = rows[i] << 1;
      const start = spans[at];
      const size = (spans[at | 1] - start) | 0;
      const index = position >> 5;
      if (size > 32 || index + 3 > words.length) {
        words[index] = open;
        out.length = position;
        out.copy(source, start, start + size);
        words = out.words;
        position = out.length | 0;
        open = words[position >> 5];
        continue;
      }
      const bits = lowBits(peek(source, start), size);
      words[index] = open |= bits << position;
      const carry = (bits >>> 1) >>> ~position;
      position = (position + size) | 0;
      open = (open & ((position >> 5) - index - 1)) | carry;
    }
    words[position >> 5] = open;
    out.length = position;
  }

  clear(): void {
    this.idleTicks = this.writer.length === 0 ? this.idleTicks + 1 : 0;
    if (this.idleTicks === 0) this.rows.clear();
    else if (this.idleTicks === KEPT_TICKS) this.spans = new Int32Array(0);
    this.list.length = 0;
    this.writer.clear();
  }
}
