import { RowList, RowSet } from "../state/rows.js";
import type { Table } from "../state/table.js";
import { malformed } from "./bits.js";
import { Coding } from "./coding.js";
import type { WireReason } from "./frame-format.js";

const PAGE_BITS = 7;
const PAGE_MASK = (1 << PAGE_BITS) - 1;
export const UNMAPPED = -1;
/** About as many passes over the rows as sorting them again costs. */
const KEPT_UPDATES = 16;

/**
 * A table that frames fill. Its rows are its own, and dense, however few of the sender's it holds.
 * The lists say what the frame that was just read did.
 */
export class MirrorTable {
  readonly ids: number[] = [];
  /** The sender's row for each of ours, or UNMAPPED. */
  readonly wireRows: number[] = [];
  readonly arrivals = new RowList();
  readonly arrived = new RowSet();
  readonly departures = new RowList();
  readonly reasons: WireReason[] = [];
  /** For each section but the first, the rows that it has been sent for. */
  readonly held: readonly RowSet[];
  /** That of the last block of changes. */
  readonly coding: Coding;
  /** What the last frame spent on this table. */
  bits = 0;
  /** What `keptRows` gives, or empty. It follows arrivals and departures for a while after it was last asked for. */
  private readonly kept = new RowList();
  private keptUpdatesLeft = 0;
  private readonly pages: (number[] | undefined)[] = [];

  constructor(readonly table: Table) {
    this.coding = new Coding(table.blueprint.columns);
    this.held = table.blueprint.sections.map(() => new RowSet());
  }

  holds(row: number, section: number): boolean {
    return section === 0 || this.held[section].has(row);
  }

  rowOf(wireRow: number): number {
    const row = this.pages[wireRow >> PAGE_BITS]?.[wireRow & PAGE_MASK] ?? UNMAPPED;
    return row === UNMAPPED ? malformed(`it names a ${this.table.type.key} that is not there`) : row;
  }

  /** Turns a list of the sender's rows into ours. */
  toOwnRows(list: RowList): RowList {
    const { rows, length } = list;
    for (let i = 0; i < length; i++) rows[i] = this.rowOf(rows[i]);
    return list;
  }

  /** The rows that the sender has too, in its order. */
  mappedRows(): number[] {
    const { wireRows } = this;
    const rows: number[] = [];
    this.table.used.forEach((row) => this.isMapped(row) && rows.push(row));
    return rows.sort((a, b) => wireRows[a] - wireRows[b]);
  }

  /** The rows from earlier frames that are still here, in the sender's order. */
  keptRows(): RowList {
    const { kept } = this;
    this.keptUpdatesLeft = KEPT_UPDATES;
    if (kept.length === 0) {
      for (const row of this.mappedRows()) if (!this.arrived.has(row)) kept.push(row);
    } else if (this.departures.length > 0) kept.retain(this.isMapped);
    return kept.length > 0 ? kept : malformed(`it changes every ${this.table.type.key}, but there is none`);
  }

  /** A row that no frame knows of. */
  allocate(id: number): number {
    const row = this.table.allocate();
    for (let section = 1; section < this.held.length; section++) this.held[section].delete(row);
    this.ids[row] = id;
    this.wireRows[row] = UNMAPPED;
    return row;
  }

  arrive(wireRow: number, id: number): number {
    const page = (this.pages[wireRow >> PAGE_BITS] ??= Array<number>(PAGE_MASK + 1).fill(UNMAPPED));
    if (page[wireRow & PAGE_MASK] !== UNMAPPED) malformed(`it spawns a ${this.table.type.key} in a row that is taken`);
    const row = (page[wireRow & PAGE_MASK] = this.allocate(id));
    this.wireRows[row] = wireRow;
    this.arrivals.push(row);
    this.arrived.add(row);
    return row;
  }

  depart(row: number, reason: WireReason): void {
    const wireRow = this.wireRows[row];
    this.pages[wireRow >> PAGE_BITS]![wireRow & PAGE_MASK] = UNMAPPED;
    this.wireRows[row] = UNMAPPED;
    this.departures.push(row);
    this.reasons.push(reason);
  }

  /** Frees the rows that departed, and forgets the frame. */
  settle(): void {
    const { table, departures } = this;
    table.journal.clear();
    this.bits = 0;
    if (this.arrivals.length + departures.length === 0) return;
    if (this.kept.length > 0 && this.keptUpdatesLeft-- > 0) this.keepArrivals();
    else this.kept.length = 0;
    for (let i = 0; i < departures.length; i++) table.release(departures.rows[i]);
    this.arrived.clear();
    this.arrivals.length = departures.length = this.reasons.length = 0;
  }

  /** Forgets every row. */
  clear(): void {
    this.settle();
    this.table.used.forEach((row) => this.table.release(row));
    this.pages.length = this.kept.length = 0;
  }

  private readonly isMapped = (row: number): boolean => this.wireRows[row] !== UNMAPPED;

  /** Arrivals come in the sender's order too, so the two lists are merged, from their ends. */
  private keepArrivals(): void {
    const { kept, arrivals, wireRows } = this;
    if (this.departures.length > 0) {
      kept.retain(this.isMapped);
      arrivals.retain(this.isMapped);
    }
    let from = kept.length;
    const rows = kept.reserve((kept.length += arrivals.length));
    for (let left = arrivals.length; left > 0; left--) {
      const row = arrivals.rows[left - 1];
      for (; from > 0 && wireRows[rows[from - 1]] > wireRows[row]; from--) rows[from + left - 1] = rows[from - 1];
      rows[from + left - 1] = row;
    }
  }
}
