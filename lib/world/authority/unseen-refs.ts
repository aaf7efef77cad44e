import { align, NEW_ELEMENT } from "../../schema/align.js";
import { type Cell, type Cells, type Column } from "../../schema/cells.js";
import type { RefPath } from "../../schema/field-type.js";
import { idAt } from "../../schema/types/ref.js";

const ID_CELLS = 2;

/** A run of cells: a field's, or those of one element of a list. */
interface Shape {
  readonly columns: readonly Column[];
  readonly refs: readonly RefPath[];
}

/**
 * A three-way merge, so that an owner's edit does not erase references to what it cannot see.
 * `held` is the world's value, `seen` is that as the owner has it, and `written` is the owner's edit.
 */
export function withUnseenRefs({ columns, refs }: Shape, held: Cells, seen: Cells, written: Cells): Cell[] {
  const merged = written.map((cell, at) => (cell === seen[at] ? held[at] : cell));
  for (const { at, list } of refs) {
    if (list)
      merged[at] = mergeList(columns[at], list.refs, held[at] as Cells, seen[at] as Cells, written[at] as Cells);
    else if (idAt(written, at) !== idAt(seen, at)) merged.splice(at, ID_CELLS, written[at], written[at + 1]);
  }
  return merged;
}

function mergeList(column: Column, refs: readonly RefPath[], held: Cells, seen: Cells, written: Cells): Cells {
  const shape = { columns: column.element, refs };
  const [heldElements, seenElements, writtenElements] = [held, seen, written].map((it) => elementsOf(column, it));
  // An entry whose key is unseen is missing altogether on the owner's side.
  const keyOf = (element: Cells): number => idAt(element, refs[0].at);
  const seenKeys = seen.length < held.length ? new Set(seenElements.map(keyOf)) : undefined;
  const isPresent = (element: Cells): boolean => seenKeys?.has(keyOf(element)) ?? true;
  const present = heldElements.filter(isPresent);
  const merged = align(column, seen, written).flatMap(({ to, from, count }) =>
    writtenElements
      .slice(to, to + count)
      .map((element, nth) =>
        from === NEW_ELEMENT ? element : withUnseenRefs(shape, present[from + nth], seenElements[from + nth], element),
      ),
  );
  let next = 0;
  const inPlace = heldElements.flatMap((element) => (isPresent(element) ? (merged[next++] ?? []) : element));
  return inPlace.concat(merged.slice(next).flat());
}

function elementsOf({ element: { length: stride } }: Column, cells: Cells): Cells[] {
  return Array.from({ length: cells.length / stride }, (_, index) => cells.slice(index * stride, (index + 1) * stride));
}
