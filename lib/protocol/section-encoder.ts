import type { Section } from "../schema/blueprint.js";
import type { RowList, RowSet } from "../state/rows.js";
import type { Table } from "../state/table.js";
import type { BitWriter } from "./bits.js";
import { type Coding, PLAIN_CODING, tuneCoding, writeCoding } from "./coding.js";
import { writeDeltas } from "./delta-writer.js";
import { Records } from "./records.js";
import { writeWhole } from "./whole-records.js";

/** Below this many records, a tuned coding does not pay for its header. */
const TUNING_THRESHOLD = 6;
const TICKS_PER_TUNING = 64;

/** Encodes each record of one section once a tick, however many peers get it. */
export class SectionEncoder {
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

  /** The rows that have a delta, in order. */
  get changedRows(): RowList {
    return this.deltas.list;
  }

  get changed(): RowSet {
    return this.deltas.rows;
  }

  /**
   * Encodes the journal. A tuned coding tells of every row that it was tuned on, so only a section
   * of which every peer may see all gets one.
   */
  encode(isPublic: boolean): void {
    this.deltas.clear();
    this.wholes.clear();
    this.coding = isPublic ? this.chooseCoding() : PLAIN_CODING;
    if (this.table.journal.length > 0) writeDeltas(this.deltas, this.table, this.section, this.coding);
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
    wholes.add(row, start, wholes.writer.length);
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
