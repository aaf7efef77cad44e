import type { Field } from "../schema/blueprint.js";
import type { Cell } from "../schema/cells.js";
import { type Scope } from "../schema/field-type.js";
import { periodOf } from "../schema/options.js";
import { replicatedValue } from "./assign.js";
import { FieldError } from "./errors.js";
import { type Fill, fillOf } from "./fill.js";
import { RowSet } from "./rows.js";
import { type Scan, scanOf } from "./scan.js";
import type { Table } from "./table.js";

// Why a row is captured out of turn.
const FLUSH = 1;
const FORCE = 2;
const META = 4;

export interface CaptureContext extends Scope {
  readonly tickRate: number;
  report(error: unknown): void;
}

/**
 * Compares a table's entities with their rows, and journals what differs. It decides what is due;
 * a row with nothing special about it then goes through the class's generated scan.
 */
export class Capture {
  /** Rows that await their first capture, which takes every field and journals none. */
  readonly fresh = new RowSet();
  readonly paused = new RowSet();
  /** Rows whose predicted copy is kept up. */
  readonly predicted = new RowSet();
  /** Ticks between syncs of the class, and of each field. */
  readonly period: number;
  readonly fieldPeriods: readonly number[];

  private readonly scan: Scan | undefined;
  private readonly fill: Fill;
  private readonly isManual: boolean;
  private readonly hasHeldFields: boolean;
  private readonly syncing = new RowSet();
  private readonly special = new RowSet();
  /** Rows with every manual field marked. Those with only some are in `marks`. */
  private readonly dirty = new RowSet();
  private readonly flags = new Map<number, number>();
  private readonly ownPeriods = new Map<number, number>();
  private readonly marks = new Map<number, Set<Field>>();
  private readonly resends = new Map<number, Set<Field>>();
  private readonly hurried = new Map<number, Set<Field>>();
  /** What was last reported for a field that does not fit, so that it is not said every tick. */
  private readonly faults = new Map<number, Map<Field, string>>();
  private readonly mapsByRow = [this.flags, this.ownPeriods, this.marks, this.resends, this.hurried, this.faults];
  /** For each rated field, the tick at which each row may next send it. */
  private readonly nextTicks: number[][];
  private readonly cells: Cell[] = [];
  private tick = 0;

  constructor(
    readonly table: Table,
    private readonly context: CaptureContext,
  ) {
    const { options, fields, stateFields } = table.blueprint;
    this.period = periodOf(options, context.tickRate);
    this.fieldPeriods = fields.map(({ role, sync }) => (role === "state" ? periodOf(sync, context.tickRate) : 1));
    this.nextTicks = fields.map(() => []);
    this.isManual = options.manual ?? false;
    this.hasHeldFields = stateFields.some(({ sync }) => sync.manual || sync.frequency);
    table.dirty = this.dirty;
    this.scan = scanOf(table.blueprint);
    this.fill = fillOf(table.blueprint);
  }

  /** The most ticks that a rate can hold a change back. */
  get longestWait(): number {
    let longest = this.period;
    for (const period of this.ownPeriods.values()) longest = Math.max(longest, period);
    return longest + Math.max(...this.fieldPeriods) - 1;
  }

  isMarked(row: number, field: Field): boolean {
    return this.dirty.has(row) || (this.marks.get(row)?.has(field) ?? false);
  }

  markDirty(row: number, field?: Field): void {
    if (!field) this.dirty.add(row);
    else if (this.isManual || this.hasHeldFields) addTo(this.marks, row, field);
  }

  /** Captures the row's pending changes this tick, whatever holds them back. */
  flush(row: number, force = false): void {
    this.flag(row, force ? FLUSH | FORCE : FLUSH);
  }

  /** As `flush`, for a despawn. It is free for a row that nothing holds back. */
  flushLast(row: number): void {
    if (this.isManual || this.mayWait(row) || this.paused.has(row)) this.flush(row);
  }

  /** Has these fields skip their rates this tick. A pause or `manual` still holds them. */
  hurry(row: number, fields = this.table.blueprint.stateFields): void {
    if (!this.mayWait(row) || this.fresh.has(row)) return;
    for (const field of fields) addTo(this.hurried, row, field);
    this.flag(row, 0);
  }

  /** Reports the field this tick, changed or not. */
  resend(row: number, field: Field): void {
    addTo(this.resends, row, field);
    this.flag(row, 0);
  }

  markMeta(row: number): void {
    const { period } = this.table.entities[row]!.net.meta;
    if (period === 0) this.ownPeriods.delete(row);
    else this.ownPeriods.set(row, period);
    this.flag(row, META);
  }

  /** Drops all that is known of a row, before it is reused. */
  forget(row: number): void {
    this.fresh.delete(row);
    this.paused.delete(row);
    this.predicted.delete(row);
    this.dirty.delete(row);
    for (const byRow of this.mapsByRow) if (byRow.size > 0) byRow.delete(row);
  }

  run(tick: number): void {
    this.tick = tick;
    const { table, syncing, special, fresh } = this;
    const hasFresh = this.captureFresh();
    if (this.hasHeldFields) this.spreadMarks();
    this.chooseRows();
    if (hasFresh) for (const rows of [syncing, special]) rows.deleteAll(fresh);
    if (this.scan) {
      this.scan(this, table, syncing.reserve(table.rowWords), special.reserve(table.rowWords));
    } else {
      special.addAll(syncing);
      special.forEach((row) => {
        table.journal.open(row);
        this.captureRow(row);
        table.journal.close();
      });
    }
    if (this.flags.size > 0) this.flags.clear();
    if (this.resends.size > 0) this.resends.clear();
    if (this.hurried.size > 0) this.hurried.clear();
    if (this.isManual && !this.hasHeldFields) this.dirty.deleteAll(syncing);
  }

  /** False if no row is fresh. */
  captureFresh(): boolean {
    if (this.fresh.isEmpty()) return false;
    this.fresh.forEach((row) => this.fillRow(row));
    return true;
  }

  /** Captures a row that the generated scan cannot take as it is. */
  captureRow(row: number): void {
    const flags = this.flags.get(row) ?? 0;
    const marks = this.marks.get(row);
    const resends = this.resends.get(row);
    const hurried = this.paused.has(row) ? undefined : this.hurried.get(row);
    const syncs = this.syncing.has(row);
    for (const field of this.table.blueprint.fields) {
      const { role, sync } = field;
      if (role !== "state") {
        if (role === "meta" ? flags & META : this.predicted.has(row)) this.captureField(row, field);
      } else if (flags & FORCE || resends?.has(field)) {
        this.captureField(row, field, true);
      } else if (flags & FLUSH) {
        if (!sync.oneTime) this.captureField(row, field, sync.syncAlways);
      } else if ((syncs || hurried?.has(field)) && !sync.oneTime) {
        const isWanted = !(sync.manual || this.isManual) || this.isMarked(row, field);
        if (isWanted && hurried?.has(field)) this.captureField(row, field, sync.syncAlways);
        else if (isWanted && !this.captureIfDue(row, field)) continue;
      } else if (!sync.oneTime) {
        continue;
      }
      marks?.delete(field);
    }
    if (marks?.size === 0) this.marks.delete(row);
  }

  /** False if the field's own rate holds it back. */
  captureIfDue(row: number, field: Field): boolean {
    if (field.sync.frequency && this.tick < this.nextTicks[field.position][row]) return false;
    this.captureField(row, field, field.sync.syncAlways);
    return true;
  }

  captureField(row: number, field: Field, always = false): void {
    const { table, cells } = this;
    const before = table.journal.length;
    const fits = this.flatten(row, field);
    for (let i = 0; fits && i < field.type.columns.length; i++) {
      const column = field.firstColumn + i;
      if (always || cells[i] !== table.get(row, column)) table.report(row, column, cells[i]);
    }
    if (table.journal.length > before) this.restartRate(row, field);
  }

  /** Captures one field of a fresh row. */
  fillField(row: number, field: Field): void {
    const { table, cells } = this;
    this.restartRate(row, field);
    if (!this.flatten(row, field)) return;
    for (let i = 0; i < field.type.columns.length; i++) table.set(row, field.firstColumn + i, cells[i]);
  }

  private mayWait(row: number): boolean {
    return this.hasHeldFields || this.period > 1 || (this.ownPeriods.size > 0 && this.ownPeriods.has(row));
  }

  private fillRow(row: number): void {
    const { table } = this;
    for (const part of this.fill.parts) part(this, table, table.entities[row]!, row);
    for (const field of this.fill.others) {
      if (field.role !== "meta" || (this.flags.size > 0 && this.flags.has(row))) this.fillField(row, field);
    }
    if (this.marks.size > 0) this.marks.delete(row);
    this.dirty.delete(row);
  }

  /** Leaves the field's value in `cells`, or reports why it cannot. */
  private flatten(row: number, field: Field): boolean {
    const entity = this.table.entities[row]!;
    try {
      const value = replicatedValue(entity, field);
      const misfit = field.type.write(value, this.table.load(row, field, this.cells), 0, this.context);
      if (misfit) return this.fault(row, field, misfit.value, misfit.describe(this.label(field)));
    } catch (cause) {
      return this.fault(row, field, undefined, `Reading ${this.label(field)} threw ${String(cause)}`, { cause });
    }
    const faults = this.faults.size > 0 ? this.faults.get(row) : undefined;
    if (faults?.delete(field) && faults.size === 0) this.faults.delete(row);
    return true;
  }

  private fault(row: number, field: Field, value: unknown, problem: string, options?: ErrorOptions): false {
    const faults = this.faults.get(row) ?? new Map<Field, string>();
    if (field.role === "state" && faults.get(field) !== problem) {
      this.faults.set(row, faults.set(field, problem));
      this.context.report(new FieldError(this.table.entities[row]!, field.name, value, problem, options));
    }
    return false;
  }

  private label({ name }: Field): string {
    return `${this.table.type.key}.${name}`;
  }

  private restartRate(row: number, { position, sync }: Field): void {
    if (sync.frequency) this.nextTicks[position][row] = this.tick + this.fieldPeriods[position];
  }

  private flag(row: number, flag: number): void {
    this.flags.set(row, (this.flags.get(row) ?? 0) | flag);
  }

  /** A field's own rate may hold it back after the others have gone, so each gets a mark of its own. */
  private spreadMarks(): void {
    this.dirty.forEach((row) => this.marks.set(row, new Set(this.table.blueprint.stateFields)));
    this.dirty.clear();
  }

  private chooseRows(): void {
    const { syncing, special, tick } = this;
    const candidates = this.isManual ? this.dirty : this.table.used;
    if (tick % this.period === 0) {
      syncing.copy(candidates);
      if (this.marks.size > 0) for (const row of this.marks.keys()) syncing.add(row);
    } else {
      syncing.clear();
    }
    if (this.ownPeriods.size > 0) {
      for (const [row, period] of this.ownPeriods)
        syncing.toggle(row, tick % period === 0 && (candidates.has(row) || this.marks.has(row)));
    }
    syncing.deleteAll(this.paused);
    special.copy(this.predicted);
    if (this.flags.size + this.marks.size + this.faults.size > 0) {
      for (const row of this.flags.keys()) special.add(row);
      for (const row of [...this.marks.keys(), ...this.faults.keys()]) if (syncing.has(row)) special.add(row);
    }
  }
}

function addTo(byRow: Map<number, Set<Field>>, row: number, field: Field): void {
  byRow.set(row, (byRow.get(row) ?? new Set<Field>()).add(field));
}
