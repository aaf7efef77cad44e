import type { Cells } from "../schema/cells.js";
import { valueOf } from "./assign.js";
import { ENTRY_SIZE, GROUP_HEADER } from "./journal.js";
import type { RowList } from "./rows.js";
import type { Table } from "./table.js";

// A collection that a frame edits has mostly left the processor's cache. Working on them one by one waits for each in
// turn, while a loop that only reads them fetches many at once. The rows of a block tend to change alike, so the first
// says which fields to fetch. Nothing here writes.

/** More would leave the cache again before their turn. */
const MOST_LISTS = 512;
/** The processor follows a longer list by itself. */
const MOST_CELLS = 64;
const CELLS_PER_LINE = 8;

/** The compiler drops a read whose result goes nowhere. */
const sink = new Int32Array(1);

/** Fetches these rows' cells, for each list in the journal's last group, which starts at `group`. */
export function prefetchCells(table: Table, group: number, { rows, length }: RowList): void {
  const { journal, blueprint } = table;
  for (let entry = group + GROUP_HEADER; entry < journal.length; entry += ENTRY_SIZE) {
    const column = journal.entries[entry];
    if (blueprint.columns[column].kind !== "list") continue;
    let sum = 0;
    for (let i = 1; i < length && i < MOST_LISTS; i++) {
      const cells = table.peek(rows[i], column) as Cells;
      for (let at = Math.min(cells.length, MOST_CELLS) - 1; at >= 0; at -= CELLS_PER_LINE)
        sum += +(cells[at] === undefined);
    }
    sink[0] = sum;
  }
}

/** Fetches the collections of the entities in the journal. */
export function prefetchCollections({ journal: { entries, length }, entities, blueprint }: Table): void {
  for (let entry = GROUP_HEADER; entry < length && entry < entries[1]; entry += ENTRY_SIZE) {
    const field = blueprint.fieldAt[entries[entry]];
    const loops = field.form === "field" ? field.type.loops?.() : undefined;
    if (!loops) continue;
    const lists: unknown[] = [];
    try {
      for (let group = 0; group < length && lists.length < MOST_LISTS; group = entries[group + 1])
        lists.push(valueOf(entities[entries[group]]!, field));
      sink[0] = loops.prefetch(lists);
    } catch {
      // Whatever is wrong with an entity is reported when its field is assigned.
    }
  }
}
