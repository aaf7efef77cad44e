import type { Cell } from "../schema/cells.js";
import { grown } from "./rows.js";

export const GROUP_HEADER = 2;
export const ENTRY_SIZE = 2;

/**
 * The cells of a table that were reported since it was last cleared, with their previous values.
 *
 *   group: row, index of the next group, entry...
 *   entry: column, new word less previous word (for a string or list: an index into `previousHandles`)
 *
 * An entry whose value did not change reports its field all the same.
 */
export class Journal {
  entries = new Int32Array(0);
  length = 0;
  readonly previousHandles: Cell[] = [];
  /** Where the open group is. */
  start = 0;

  /** `groupSize` is the most that one group takes. */
  constructor(readonly groupSize: number) {}

  /** The entries, with room for one more group. */
  reserve(): Int32Array {
    const needed = this.length + this.groupSize;
    if (needed > this.entries.length) this.entries = grown(this.entries, needed);
    return this.entries;
  }

  open(row: number): void {
    this.reserve()[this.length] = row;
    this.start = this.length;
    this.length += GROUP_HEADER;
  }

  noteWord(column: number, change: number): void {
    this.entries[this.length] = column;
    this.entries[this.length + 1] = change;
    this.length += ENTRY_SIZE;
  }

  noteHandle(column: number, previous: Cell): void {
    this.noteWord(column, this.previousHandles.push(previous) - 1);
  }

  close(): void {
    if (this.length === this.start + GROUP_HEADER) this.length = this.start;
    else this.entries[this.start + 1] = this.length;
  }

  countGroups(limit: number): number {
    let count = 0;
    for (let group = 0; group < this.length && count < limit; group = this.entries[group + 1]) count++;
    return count;
  }

  /** Visits each entry. Hot paths walk `entries` themselves. */
  forEach(visit: (row: number, column: number) => void): void {
    const { entries, length } = this;
    for (let group = 0; group < length; group = entries[group + 1]) {
      for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE) {
        visit(entries[group], entries[at]);
      }
    }
  }

  clear(): void {
    this.length = 0;
    if (this.previousHandles.length > 0) this.previousHandles.length = 0;
  }
}
