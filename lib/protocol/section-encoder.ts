import type { Section } from "../schema/blueprint.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import { grown, RowList, RowSet } from "../state/rows.js";
import type { Table } from "../state/table.js";
import { BitWriter } from "./bits.js";
import { type Coding, PLAIN_CODING, tuneCoding, writeCoding } from "./coding.js";
import { writeDelta, writeWhole } from "./records.js";

/** Below this many records, a tuned coding does not pay for its header. */
const TUNING_THRESHOLD = 6;
const TICKS_PER_TUNING = 64;

/** One tick's records, end to end, with each row's first and last bit. */
class Records {
  readonly rows = new RowSet();
  readonly writer = new BitWriter();
  private spans = new Int32Array(0);

  /** Notes that the row's record is what was written since `start`. */
  add(row: number, start: number): void {
    if (row * 2 + 2 > this.spans.length) this.spans = grown(this.spans, row * 2 + 2);
    this.spans[row * 2] = start;
    this.spans[row * 2 + 1] = this.writer.length;
    this.rows.add(row);
  }

  bitsOf(row: number): number {
    return this.spans[row * 2 + 1] - this.spans[row * 2];
  }

  /** Records that lie side by side are copied as one. */
  copyTo(out: BitWriter, { rows, length }: RowList): void {
    const { spans } = this;
    const { words } = this.writer;
    let from = 0;
    let to = 0;
    for (let i = 0; i < length; i++) {
      const start = spans[rows[i] * 2];
      if (start !== to) {
        out.copy(words, from, to);
        from = start;
      }
      to = spans[rows[i] * 2 + 1];
    }
    out.copy(words, from, to);
  }

  clear(): void {
    if (this.writer.length === 0) return;
    this.rows.clear();
    this.writer.truncate(0);
  }
}

/** Encodes each record of one section once a tick, however many peers get it. */
export class SectionEncoder {
  /** The rows that have a delta, in order. */
  readonly changedRows = new RowList();
  private readonly deltas = new Records();
  private readonly wholes = new Records();
  private coding = PLAIN_CODING;
  private tuned: Coding = PLAIN_CODING;
  private ticksUntilTuning = 0;

  constructor(
    readonly table: Table,
    readonly section: Section,
    readonly index: number,
  ) {}

  get changed(): RowSet {
    return this.deltas.rows;
  }

  /**
   * Encodes the journal. A tuned coding tells of every row that it was tuned on, so only a section
   * of which every peer may see all gets one.
   */
  encode(isPublic: boolean): void {
    const { table, section, deltas, changedRows } = this;
    const { entries, length } = table.journal;
    deltas.clear();
    this.wholes.clear();
    changedRows.length = 0;
    const coding = (this.coding = isPublic ? this.chooseCoding() : PLAIN_CODING);
    const { writer } = deltas;
    for (let group = 0; group < length; group = entries[group + 1]) {
      let from = group + GROUP_HEADER;
      let to = entries[group + 1];
      while (from < to && entries[from] < section.first) from += ENTRY_SIZE;
      while (from < to && entries[to - ENTRY_SIZE] >= section.end) to -= ENTRY_SIZE;
      if (from === to) continue;
      const row = entries[group];
      const start = writer.length;
      writeDelta(writer, table, section, coding, row, from, to);
      deltas.add(row, start);
      changedRows.push(row);
    }
  }

  deltaBits(row: number): number {
    return this.deltas.bitsOf(row);
  }

  wholeBits(row: number): number {
    this.encodeWhole(row);
    return this.wholes.bitsOf(row);
  }

  writeDeltas(out: BitWriter, rows: RowList): void {
    writeCoding(out, this.section, this.coding);
    const { writer } = this.deltas;
    if (rows === this.changedRows) out.copy(writer.words, 0, writer.length);
    else this.deltas.copyTo(out, rows);
  }

  writeWholes(out: BitWriter, rows: RowList): void {
    for (let i = 0; i < rows.length; i++) this.encodeWhole(rows.rows[i]);
    this.wholes.copyTo(out, rows);
  }

  private encodeWhole(row: number): void {
    const { wholes } = this;
    if (wholes.rows.has(row)) return;
    const start = wholes.writer.length;
    writeWhole(wholes.writer, this.table, this.section, row);
    wholes.add(row, start);
  }

  private chooseCoding(): Coding {
    const { journal } = this.table;
    if (journal.countGroups(TUNING_THRESHOLD) < TUNING_THRESHOLD) return PLAIN_CODING;
    if (this.ticksUntilTuning-- === 0) {
      this.tuned = tuneCoding(this.table, this.section, journal.countGroups(Infinity));
      this.ticksUntilTuning = TICKS_PER_TUNING;
    }
    return this.tuned;
  }
}
