import { align, NEW_ELEMENT } from "../align.js";
import { type Cells, NO_CELLS } from "../cells.js";
import type { ItemChanges, Scope } from "../field-type.js";
import type { ListType } from "./list.js";

/** Follows one collection from version to version. */
export class ItemTracker {
  private cells = NO_CELLS;
  /** What each element was last reported as, so that a removed reference still names its entity. */
  private entries: { key: unknown; value: unknown }[] = [];

  constructor(
    private readonly type: ListType<unknown>,
    private readonly scope: Scope,
  ) {}

  advance(given: Cells): ItemChanges<unknown, unknown> {
    const { type, cells: before, entries: old } = this;
    const cells = type.key?.refs.length ? this.withoutLostKeys(given) : given;
    const kept = new Uint8Array(old.length);
    const added = [];
    const changed = [];
    const entries = [];
    let reordered = false;
    let highest = -1;
    for (const { to, from, isEdited, count } of align(type.columns[0], before, cells)) {
      for (let index = to, source = from; index < to + count; index++, source++) {
        const entry = from === NEW_ELEMENT || isEdited ? this.read(cells, index) : old[source];
        const placed = type.key || entry.key === index ? entry : { key: index, value: entry.value };
        entries.push(placed);
        if (from === NEW_ELEMENT) added.push(placed);
        else if (isEdited) changed.push({ ...placed, previous: old[source].value });
      }
      if (from === NEW_ELEMENT) continue;
      kept.fill(1, from, from + count);
      reordered ||= from < highest;
      highest = from;
    }
    this.cells = cells;
    this.entries = entries;
    return { added, removed: old.filter((_, index) => !kept[index]), changed, reordered };
  }

  /** Reading leaves out each entry whose key is an entity that has gone. */
  private withoutLostKeys(cells: Cells): Cells {
    return (this.type.resolvedIn([cells], this.scope)?.[0] as Cells | undefined) ?? cells;
  }

  private read(cells: Cells, index: number): { key: unknown; value: unknown } {
    const [key, item] = this.type.readEntry(cells, index, undefined, this.scope);
    return { key: this.type.key ? key : index, value: this.type.item ? item : key };
  }
}
