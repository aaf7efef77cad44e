import { grown, RowList, RowSet } from "../state/rows.js";
import { BitWriter, peek } from "./bits.js";

/** Unused for this long, as whole records are after a join, their room is given up. */
const KEPT_TICKS = 16;
const SHORT_RECORD = 30;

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
   * For each row: its record's bits under a leading 1, or for a longer record than SHORT_RECORD, `~place` in `list`.
   * It is filled only once a record is asked for by its row.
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
    if (!this.rows.has(row)) return 0;
    const span = this.spansByRow()[row];
    return span < 0 ? this.ends[~span] - this.startOf(~span) : sizeOf(span);
  }

  copyTo(out: BitWriter, { rows, length }: RowList): void {
    const spans = this.spansByRow();
    for (let i = 0; i < length;) {
      i = copyShort(out, spans, rows, i, length);
      if (i === length) return;
      const place = ~spans[rows[i++]];
      out.copy(this.writer.words, this.startOf(place), this.ends[place]);
    }
  }

  clear(): void {
    this.idleTicks = this.writer.length === 0 ? this.idleTicks + 1 : 0;
    if (this.idleTicks === 0) this.rows.clear();
    else if (this.idleTicks === KEPT_TICKS) this.spans = this.list.rows = this.ends = new Int32Array(0);
    this.list.length = this.spanCount = 0;
    this.writer.clear();
  }

  private startOf(place: number): number {
    return place === 0 ? 0 : this.ends[place - 1];
  }

  private spansByRow(): Int32Array {
    if (this.spanCount < this.list.length) this.addSpans();
    return this.spans;
  }

  private addSpans(): void {
    const needed = this.rows.words.length * 32;
    if (needed > this.spans.length) this.spans = grown(this.spans, needed);
    const { spans, ends } = this;
    const { rows, length } = this.list;
    const { words } = this.writer;
    for (let i = this.spanCount, start = this.startOf(i); i < length; i++) {
      const size = (ends[i] - start) | 0;
      spans[rows[i]] = size > SHORT_RECORD ? ~i : (peek(words, start) & ((1 << size) - 1)) | (1 << size);
      start = (start + size) | 0;
    }
    this.spanCount = length;
  }
}

function sizeOf(span: number): number {
  return 31 - Math.clz32(span);
}

/** Copies records up to the first long one, and returns its place. A loop with no call is far quicker. */
function copyShort(out: BitWriter, spans: Int32Array, rows: Int32Array, from: number, to: number): number {
  const words = out.reserve(to - from + 2);
  let position = out.length | 0;
  // The word that is being filled stays in a register: reading it back would stall each record.
  let open = words[position >> 5];
  let i = from | 0;
  do {
    const span = spans[rows[i]];
    if (span < 0) break;
    const size = sizeOf(span);
    const bits = span ^ (1 << size);
    const index = position >> 5;
    words[index] = open |= bits << position;
    const carry = (bits >>> 1) >>> ~position;
    position = (position + size) | 0;
    open = (open & ((position >> 5) - index - 1)) | carry;
  } while ((i = (i + 1) | 0) < to);
  words[position >> 5] = open;
  out.length = position;
  return i;
}
