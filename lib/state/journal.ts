import type { Cell, Cells } from "../schema/cells.js";
import { grown, type RowList } from "./rows.js";

export const GROUP_HEADER = 2;
export const ENTRY_SIZE = 2;
const EDIT_HEADER = 3;

/**
 * The cells of a table that were reported since it was last cleared, with their previous values.
 *
 *   group: row, index of the next group, entry...
 *   entry: column, new word less previous word (for a string or list: an index into `previousHandles`)
 *
 * Where one element of a list was edited in place, the entry has `~index` instead. At that index are the list, where
 * the element starts, the number of its cells, and the cells that it had.
 *
 * An entry whose value did not change reports its field all the same.
 *
 * A frame brings most of its changes by column. They wait in a sheet, and become groups only if
 * somebody asks for `groups()`, which is how every reader gets at the entries.
 */
export class Journal {
  entries = new Int32Array(0);
  length = 0;
  /** It keeps its length, as growing again in every tick would cost more than filling it. */
  readonly previousHandles: Cell[] = [];
  private handleCount = 0;
  /** Where the open group is. */
  private start = 0;

  /** `sheetRows` rows, and then as many changes for each of `sheetColumns`. A change of 0 is none. */
  sheet = new Int32Array(0);
  sheetRows = 0;
  sheetColumns: readonly number[] = [];
  /** Where among the groups the sheet came. */
  sheetStart = 0;

  /** `groupSize` is the most that one group takes. */
  constructor(readonly groupSize: number) {}

  /** The entries, with room for this many more groups. */
  reserve(groups: number): Int32Array {
    const needed = this.length + groups * this.groupSize;
    if (needed > this.entries.length) this.entries = grown(this.entries, needed);
    return this.entries;
  }

  open(row: number): void {
    this.reserve(1)[this.length] = row;
    this.start = this.length;
    this.length += GROUP_HEADER;
  }

  noteWord(column: number, change: number): void {
    this.entries[this.length] = column;
    this.entries[this.length + 1] = change;
    this.length += ENTRY_SIZE;
  }

  noteHandle(column: number, previous: Cell): void {
    this.noteWord(column, this.handleCount);
    this.previousHandles[this.handleCount++] = previous;
  }

  noteEdit(column: number, list: Cells, at: number, count: number): void {
    const { previousHandles } = this;
    let index = this.handleCount;
    this.noteWord(column, ~index);
    previousHandles[index++] = list;
    previousHandles[index++] = at;
    previousHandles[index++] = count;
    for (let i = 0; i < count; i++) previousHandles[index++] = list[at + i];
    this.handleCount = index;
  }

  /** Where the element starts that this entry edited in place, or -1 if it replaced the string or list. */
  editedAt(entry: number): number {
    const index = this.entries[entry + 1];
    return index < 0 ? (this.previousHandles[~index + 1] as number) : -1;
  }

  /** Where `previousHandles` has the cells that this entry's element had. */
  editedCellsAt(entry: number): number {
    return ~this.entries[entry + 1] + EDIT_HEADER;
  }

  /** The string or list as it was before this entry. */
  previousHandle(entry: number): Cell {
    const { previousHandles } = this;
    const index = this.entries[entry + 1];
    if (index >= 0) return previousHandles[index];
    const [list, at, count] = previousHandles.slice(~index, ~index + EDIT_HEADER) as [Cells, number, number];
    const previous = list.slice();
    for (let i = 0; i < count; i++) previous[at + i] = previousHandles[this.editedCellsAt(entry) + i];
    return previous;
  }

  close(): void {
    if (this.length === this.start + GROUP_HEADER) this.length = this.start;
    else this.entries[this.start + 1] = this.length;
  }

  beginSheet({ rows, length }: RowList, columns: readonly number[]): void {
    const needed = length * (columns.length + 1);
    if (needed > this.sheet.length) this.sheet = grown(this.sheet, needed);
    this.sheet.set(rows.subarray(0, length));
    this.sheetRows = length;
    this.sheetStart = this.length;
    this.sheetColumns = columns.slice();
  }

  /** The journal, with every change in a group. A sheet's row and its record become one group, in the sheet's order. */
  groups(): Pick<Journal, "entries" | "length"> {
    const { sheet, sheetRows, sheetColumns, sheetStart } = this;
    if (sheetRows === 0) return this;
    const later = this.entries.slice(sheetStart, this.length);
    this.length = sheetStart;
    this.sheetRows = 0;
    for (let place = 0, group = 0; place < sheetRows || group < later.length; place++) {
      const row = place < sheetRows ? sheet[place] : later[group];
      this.open(row);
      for (let i = 0, at = place + sheetRows; place < sheetRows && i < sheetColumns.length; i++, at += sheetRows) {
        if (sheet[at] !== 0) this.noteWord(sheetColumns[i], sheet[at]);
      }
      if (group < later.length && later[group] === row) {
        const end = later[group + 1] - sheetStart;
        for (let at = group + GROUP_HEADER; at < end; at += ENTRY_SIZE) this.noteWord(later[at], later[at + 1]);
        group = end;
      }
      this.close();
    }
    return this;
  }

  clear(): void {
    this.length = this.sheetRows = 0;
    for (let i = 0; i < this.handleCount; i++) this.previousHandles[i] = 0;
    this.handleCount = 0;
  }
}
