import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import { RowList, RowSet } from "../state/rows.js";
import type { Table } from "../state/table.js";
import { BitWriter, put } from "./bits.js";
import { Coding, fitsField, slotBits, slotOffset, slotWidth } from "./coding.js";
import { writeRows } from "./row-codec.js";
import { difference } from "./word-codec.js";

/** One long call a tick would stay in the slower code that V8 makes for a loop that is already running. */
const RUN_LENGTH = 1024;

const chosenPlaces = new RowList();
const chosenRows = new RowList();

/** One tick's steps under a coding: the same fields for each row that changed in section 0, end to end. */
export class Steps {
  readonly coding: Coding;
  readonly rows = new RowSet();
  readonly list = new RowList();
  /** The journal's groups that have more to say than their steps, and their places in `list`. */
  readonly unfinished = new RowList();
  private readonly places = new RowList();
  private readonly writer = new BitWriter();

  constructor(private readonly table: Table) {
    this.coding = new Coding(table.blueprint.columns);
  }

  encode(): void {
    const { journal, rowWords } = this.table;
    const most = Math.min(rowWords * 32, (journal.length / (GROUP_HEADER + ENTRY_SIZE)) | 0);
    const room = Math.ceil((most * this.coding.size) / 32) + 2;
    this.writer.clear();
    this.writer.reserve(room).fill(0, 0, room);
    this.rows.clear();
    this.rows.reserve(rowWords);
    this.list.reserve(most);
    this.list.length = this.unfinished.length = this.places.length = 0;
    for (let group = 0; group < journal.length;)
      group = this.encodeRun(group, Math.min(journal.length, group + RUN_LENGTH));
  }

  copyAll(out: BitWriter): void {
    out.copy(this.writer.words, 0, this.writer.length);
    writePlaces(out, this.places);
  }

  /** Returns those of the rows that are in `recorded`. */
  copyTo(out: BitWriter, { rows, length }: RowList, recorded: RowSet): RowList {
    const { size } = this.coding;
    const all = this.list.rows;
    chosenPlaces.length = chosenRows.length = 0;
    for (let i = 0, place = 0; i < length; i++) {
      while (all[place] < rows[i]) place++;
      out.copy(this.writer.words, place * size, (place + 1) * size);
      if (!recorded.has(rows[i])) continue;
      chosenPlaces.push(i);
      chosenRows.push(rows[i]);
    }
    writePlaces(out, chosenPlaces);
    return chosenRows;
  }

  /** Takes the journal's groups that start from `from` up to `to`, and returns the next. */
  private encodeRun(from: number, to: number): number {
    const { journal, blueprint } = this.table;
    const { entries } = journal;
    const end = blueprint.sections[0].end | 0;
    const { slots } = this.coding;
    const size = this.coding.size | 0;
    const out = this.writer.words;
    const changed = this.rows.words;
    const { rows } = this.list;
    let position = this.writer.length | 0;
    let count = this.list.length | 0;
    let group = from | 0;
    for (let next = 0; group < to; group = next) {
      const row = entries[group];
      let at = (group + GROUP_HEADER) | 0;
      next = entries[(group + 1) | 0];
      if (entries[at] >= end) continue;
      let isFinished = true;
      // Columns ascend, so a row's fields are gathered a word at a time, from the one at offset `first`.
      let gathered = 0;
      let first = 0;
      for (; at < next; at = (at + ENTRY_SIZE) | 0) {
        const column = entries[at];
        const slot = slots[column];
        const step = difference(entries[(at + 1) | 0], slotBits(slot));
        if (fitsField(step, slot)) {
          const offset = slotOffset(slot);
          if (offset + slotWidth(slot) - first > 32) {
            put(out, (position + first) | 0, gathered);
            gathered = 0;
            first = offset;
          }
          gathered |= step << (offset - first);
        } else if (column < end) {
          isFinished = false;
        }
      }
      put(out, (position + first) | 0, gathered);
      if (!isFinished) {
        this.unfinished.push(group);
        this.places.push(count);
      }
      changed[row >> 5] |= 1 << row;
      rows[count] = row;
      count = (count + 1) | 0;
      position = (position + size) | 0;
    }
    this.writer.length = position;
    this.list.length = count;
    return group;
  }
}

function writePlaces(out: BitWriter, places: RowList): void {
  if (out.flag(places.length > 0)) writeRows(out, places);
}
