import { grown, RowList, RowSet } from "../state/rows.js";
import { BitWriter, lowBits, peek } from "./bits.js";

/** Unused for this long, as whole records are after a join, their room is given up. */
const KEPT_TICKS = 16;

/**
 * One tick's records, end to end. A record is one section of one row. It leans on no other record,
 * so any can go to any peer.
 */
export class Records {
  readonly rows = new RowSet();
  readonly list = new RowList();
  readonly writer = new BitWriter();
  /** Where each record of `list` ends. */
  private ends = new Int32Array(0);
  /**
   * For each row: the size of its record, then its bits if they fit a word, or else its start. It is
   * filled only once a record is asked for by its row.
   */
  private spans = new Int32Array(0);
  private spanCount = 0;
  private idleTicks = 0;

  /** Takes what was written since the last record as the row's. */
  add(row: number): void {
    const { list } = this;
    const count = list.length;
    if (count >= this.ends.length) this.ends = grown(this.ends, count + 1);
    this.ends[count] = this.writer.length;
    list.push(row);
    this.rows.add(row);
  }

  bitsOf(row: number): number {
    return this.rows.has(row) ? this.spansByRow()[row * 2] : 0;
  }

  copyTo(out: BitWriter, { rows, length }: RowList): void {
    const spans = this.spansByRow();
    let words = out.reserve(length + 2);
    let position = out.length | 0;
    // The word that is being filled stays in a register: reading it back would stall each record.
    let open = words[position >> 5];
    for (let i = 0; i < length; i++) {
      const at = rows[i] << 1;
      const size = spans[at];
      const bits = spans[at | 1];
      const index = position >> 5;
      if (size > 32) {
        words[index] = open;
        out.length = position;
        out.copy(this.writer.words, bits, bits + size);
        words = out.reserve(length - i + 2);
        position = out.length | 0;
        open = words[position >> 5];
        continue;
      }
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
    else if (this.idleTicks === KEPT_TICKS) this.spans = this.list.rows = this.ends = new Int32Array(0);
    this.list.length = this.spanCount = 0;
    this.writer.clear();
  }

  private spansByRow(): Int32Array {
    if (this.spanCount < this.list.length) this.addSpans();
    return this.spans;
  }

  private addSpans(): void {
    const needed = this.rows.words.length * 64;
    if (needed > this.spans.length) this.spans = grown(this.spans, needed);
    const { spans, ends } = this;
    const { rows, length } = this.list;
    const { words } = this.writer;
    for (let i = this.spanCount, start = i === 0 ? 0 : ends[i - 1]; i < length; i++) {
      const at = rows[i] << 1;
      const size = (ends[i] - start) | 0;
      spans[at] = size;
      spans[at | 1] = size > 32 ? start : lowBits(peek(words, start), size);
      start = (start + size) | 0;
    }
    this.spanCount = length;
  }
}
