import type { Section } from "../schema/blueprint.js";
import type { RowList, RowSet } from "../state/rows.js";
import type { Table } from "../state/table.js";
import type { BitWriter } from "./bits.js";
import { Coding, writeCoding } from "./coding.js";
import { writeRecord } from "./delta-writer.js";
import { Records } from "./records.js";
import { Steps } from "./steps.js";
import { countPublicGroups, tune } from "./tuning.js";
import { writeWhole } from "./whole-records.js";

/** Below this many records, a tuned coding does not pay for its header. */
const TUNING_THRESHOLD = 6;
const TICKS_PER_TUNING = 64;

/** Encodes each record of one section once a tick, however many peers get it. */
export class SectionEncoder {
  private readonly deltas = new Records();
  private readonly wholes = new Records();
  private readonly plain: Coding;
  private tuned: Steps | undefined;
  /** Defined if this tick has a coding. */
  private steps: Steps | undefined;
  private ticksUntilTuning = 0;

  constructor(
    readonly table: Table,
    readonly section: Section,
    readonly index: number,
  ) {
    this.plain = new Coding(table.blueprint.columns);
  }

  /** The rows that have a delta, in order. */
  get changedRows(): RowList {
    return (this.steps ?? this.deltas).list;
  }

  get changed(): RowSet {
    return (this.steps ?? this.deltas).rows;
  }

  /**
   * Encodes the journal. A tuned coding tells of every row that it was tuned on, so only a section
   * of which every peer may see all gets one.
   */
  encode(isPublic: boolean): void {
    const { table, section, deltas } = this;
    const { entries, length } = table.journal;
    deltas.clear();
    this.wholes.clear();
    const steps = (this.steps = isPublic && this.index === 0 ? this.chooseSteps() : undefined);
    if (steps) {
      steps.encode();
      const { rows: groups, length: count } = steps.unfinished;
      for (let i = 0; i < count; i++) writeRecord(deltas, table, section, steps.coding, groups[i]);
    } else {
      for (let group = 0; group < length; group = entries[group + 1])
        writeRecord(deltas, table, section, this.plain, group);
    }
  }

  deltaBits(row: number): number {
    return (this.steps?.coding.size ?? 0) + this.deltas.bitsOf(row);
  }

  wholeBits(row: number): number {
    this.encodeWhole(row);
    return this.wholes.bitsOf(row);
  }

  writeDeltas(out: BitWriter, rows: RowList): void {
    const { steps, deltas } = this;
    writeCoding(out, steps?.coding ?? this.plain);
    if (rows !== this.changedRows) return deltas.copyTo(out, steps?.copyTo(out, rows, deltas.rows) ?? rows);
    steps?.copyAll(out);
    out.copy(deltas.writer.words, 0, deltas.writer.length);
  }

  writeWholes(out: BitWriter, rows: RowList): void {
    for (let i = 0; i < rows.length; i++) this.encodeWhole(rows.rows[i]);
    this.wholes.copyTo(out, rows);
  }

  private encodeWhole(row: number): void {
    const { wholes } = this;
    if (wholes.rows.has(row)) return;
    writeWhole(wholes.writer, this.table, this.section, row);
    wholes.add(row);
  }

  private chooseSteps(): Steps | undefined {
    const { table } = this;
    if (countPublicGroups(table, TUNING_THRESHOLD) < TUNING_THRESHOLD) return undefined;
    const steps = (this.tuned ??= new Steps(table));
    if (this.ticksUntilTuning-- === 0) {
      tune(steps.coding, table);
      this.ticksUntilTuning = TICKS_PER_TUNING;
    }
    return steps.coding.size > 0 ? steps : undefined;
  }
}
