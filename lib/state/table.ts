import type { Blueprint, Field } from "../schema/blueprint.js";
import { type Cell, type Cells, NO_CELLS, sameCell } from "../schema/cells.js";
import { type Meta, META_TYPE, NO_META } from "../schema/meta.js";
import type { Entity, EntityClass } from "./entity.js";
import type { Home } from "./home.js";
import { ENTRY_SIZE, GROUP_HEADER, Journal } from "./journal.js";
import { grown, lowestBit, RowSet } from "./rows.js";

export const MAX_ROWS = 1 << 22;
export const IS_WORD = -1;

/** A class, under the key that names it on the wire. */
export interface EntityType {
  readonly key: string;
  readonly index: number;
  readonly Class: new () => Entity;
  readonly blueprint: Blueprint;
}

export function isTypeOf({ Class }: EntityType, Base: EntityClass): boolean {
  return Class === Base || Class.prototype instanceof Base;
}

/**
 * One class's replicated state as it last went over the wire: a row for each entity.
 * A word is at `words[row * stride + column]`. A string or list is at
 * `handles[row * handleStride + handleAt[column]]`, where overwriting it frees it.
 */
export class Table {
  readonly blueprint: Blueprint;
  readonly stride: number;
  readonly handleStride: number;
  readonly handleAt: Int32Array;
  /** Each column's highest word. */
  readonly maxima: Int32Array;
  words = new Int32Array(0);
  readonly handles: Cell[] = [];
  readonly entities: (Entity | undefined)[] = [];
  readonly journal: Journal;
  /** A row stays in use after its entity despawns, until its last frame is dealt with. */
  readonly used = new RowSet();
  readonly alive = new RowSet();
  aliveCount = 0;
  /** Where the table is captured: the rows that have all their manual fields marked. */
  dirty: RowSet | undefined = undefined;
  /** How many words of a RowSet cover every row in use. */
  rowWords = 0;
  private firstFreeWord = 0;
  /** The handles to lists that nothing but this table has. Only those may be edited in place. */
  private readonly unshared = new RowSet();

  constructor(
    readonly type: EntityType,
    readonly home?: Home,
  ) {
    const { columns } = (this.blueprint = type.blueprint);
    let handleCount = 0;
    this.handleAt = Int32Array.from(columns, ({ kind }) => (kind === "word" ? IS_WORD : handleCount++));
    this.maxima = Int32Array.from(columns, ({ max }) => max);
    this.stride = type.blueprint.stride;
    this.handleStride = handleCount;
    // A record from the wire can name a column twice: once in its coding, and once by index.
    this.journal = new Journal(GROUP_HEADER + 2 * ENTRY_SIZE * columns.length);
  }

  /** Takes the lowest free row, which keeps rows dense, and fills it with initial values. */
  allocate(): number {
    let index = this.firstFreeWord;
    while (this.used.reserve(index + 1)[index] === -1) index++;
    const row = (index << 5) + lowestBit(~this.used.words[index]);
    if (row >= MAX_ROWS) throw new RangeError(`There can be at most ${MAX_ROWS} of ${this.type.key}`);
    this.firstFreeWord = index;
    this.rowWords = Math.max(this.rowWords, index + 1);
    this.used.add(row);
    this.reserve(row + 1);
    if (row === this.entities.length) this.entities.push(undefined);
    const { defaults } = this.blueprint;
    for (let column = 0; column < defaults.length; column++) this.set(row, column, defaults[column]);
    return row;
  }

  reserve(rows: number): void {
    if (rows * this.stride > this.words.length) this.words = grown(this.words, rows * this.stride);
  }

  release(row: number): void {
    const { handleStride } = this;
    for (let i = 0; i < handleStride; i++) this.setHandle(row * handleStride + i, NO_CELLS);
    this.entities[row] = undefined;
    this.used.delete(row);
    this.firstFreeWord = Math.min(this.firstFreeWord, row >> 5);
  }

  /** The caller may keep the cell: it will never change. */
  get(row: number, column: number): Cell {
    const slot = this.handleAt[column];
    if (slot === IS_WORD) return this.words[row * this.stride + column];
    this.unshared.delete(row * this.handleStride + slot);
    return this.peek(row, column);
  }

  /** A string, or a list that the next edit may change. */
  peek(row: number, column: number): Cell {
    return this.handles[row * this.handleStride + this.handleAt[column]];
  }

  set(row: number, column: number, cell: Cell): void {
    const slot = this.handleAt[column];
    if (slot === IS_WORD) this.words[row * this.stride + column] = cell as number;
    else this.setHandle(row * this.handleStride + slot, cell);
  }

  /**
   * Replaces the element of a list that starts `at`, and notes that in the journal's open group. As for a word, the
   * previous value is worked out from the new one, so a cell may be edited only once before the journal is cleared.
   */
  editList(row: number, column: number, at: number, element: Cells): void {
    const { handles, unshared } = this;
    const handle = row * this.handleStride + this.handleAt[column];
    if (!unshared.has(handle)) {
      handles[handle] = (handles[handle] as Cells).slice();
      unshared.add(handle);
    }
    const list = handles[handle] as Cell[];
    const { length } = this.blueprint.columns[column].element;
    this.journal.noteEdit(column, list, at, length);
    for (let i = 0; i < length; i++) list[at + i] = element[i];
  }

  /** Sets a cell, and notes it in the journal's open group. */
  report(row: number, column: number, cell: Cell): void {
    const previous = this.get(row, column);
    if (typeof previous === "number") this.journal.noteWord(column, (cell as number) - previous);
    else this.journal.noteHandle(column, previous);
    this.set(row, column, cell);
  }

  reportIfChanged(row: number, column: number, cell: Cell): void {
    if (!sameCell(this.get(row, column), cell)) this.report(row, column, cell);
  }

  /** Reports fields whose cells are the same, but whose values on the entity are not. */
  touch(row: number, fields: readonly Field[]): void {
    // A field's first group says what it was before.
    this.journal.groups();
    this.journal.open(row);
    for (const { firstColumn } of fields) this.report(row, firstColumn, this.get(row, firstColumn));
    this.journal.close();
  }

  /** What the journal's entry at this index replaced. */
  previousAt(row: number, entry: number): Cell {
    const { journal } = this;
    const column = journal.entries[entry];
    return this.handleAt[column] === IS_WORD
      ? (this.words[row * this.stride + column] - journal.entries[entry + 1]) | 0
      : journal.previousHandle(entry);
  }

  /** Copies one field's cells to the start of `cells`. */
  load(row: number, { firstColumn, type }: Field, cells: Cell[] = []): Cell[] {
    for (let i = 0; i < type.columns.length; i++) cells[i] = this.get(row, firstColumn + i);
    return cells;
  }

  metaOf(row: number): Meta {
    const cell = this.get(row, this.blueprint.metaField.firstColumn);
    return cell === NO_CELLS ? NO_META : META_TYPE.read([cell], 0);
  }

  private setHandle(handle: number, cell: Cell): void {
    this.handles[handle] = cell;
    this.unshared.delete(handle);
  }
}
