import { type Cells, type Column, countSame, sameCell, sameCells } from "./cells.js";
import { Middle, NEW_ELEMENT, UNMOVED_SHARE } from "./middle.js";

export { NEW_ELEMENT };

/** `count` elements of the later list, from the index `to` on. */
export interface Run {
  readonly to: number;
  /** Where they were in the earlier list, or NEW_ELEMENT. */
  readonly from: number;
  /** Each of them differs from what it was. */
  readonly isEdited: boolean;
  count: number;
}

/** Up to this many edits are each compared with the others, to tell them from a swap. */
const FEW_EDITS = 32;

/**
 * `after`, as runs of the elements of `before`, of which none is used twice. The wire, in-place patching and item
 * streams all follow this one answer. It takes linear time, so it is a good edit script and not always the shortest.
 */
export function align(column: Column, before: Cells, after: Cells): Run[] {
  const stride = column.element.length;
  const shared = Math.min(before.length, after.length);
  const start = Math.floor(countSame(before, 0, after, 0, shared) / stride);
  const atEnd = Math.floor(countSameAtEnd(before, after, shared - start * stride) / stride);
  const beforeEnd = before.length / stride - atEnd;
  const afterEnd = after.length / stride - atEnd;
  const runs: Run[] = [];
  const edits = beforeEnd === afterEnd ? editsInPlace(column, before, after, start, afterEnd) : undefined;
  extend(runs, 0, start, false);
  if (edits) {
    edits.forEach((index, nth) => {
      extend(runs, index, 1, true);
      extend(runs, index + 1, (edits[nth + 1] ?? afterEnd) - index - 1, false);
    });
  } else if (start === beforeEnd || start === afterEnd) {
    extend(runs, NEW_ELEMENT, afterEnd - start, false);
  } else {
    new Middle(column, before, after, start, beforeEnd, afterEnd).match().forEach((from, nth) => {
      extend(
        runs,
        from,
        1,
        from !== NEW_ELEMENT && !sameCells(before, from * stride, after, (start + nth) * stride, stride),
      );
    });
  }
  extend(runs, beforeEnd, atEnd, false);
  return runs;
}

function extend(runs: Run[], from: number, count: number, isEdited: boolean): void {
  if (count === 0) return;
  const last = runs.at(-1);
  if (last?.isEdited === isEdited && from === (last.from === NEW_ELEMENT ? NEW_ELEMENT : last.from + last.count))
    last.count += count;
  else runs.push({ to: last ? last.to + last.count : 0, from, isEdited, count });
}

function countSameAtEnd(before: Cells, after: Cells, most: number): number {
  let count = 0;
  while (count < most && sameCell(before[before.length - 1 - count], after[after.length - 1 - count])) count++;
  return count;
}

/** The elements from `start` up to `end` that differ, if it is plain without a search that none of them moved. */
function editsInPlace(
  { element, keyCells }: Column,
  before: Cells,
  after: Cells,
  start: number,
  end: number,
): number[] | undefined {
  const stride = element.length;
  // With more, `Middle` would look for a shift.
  const mostUnshifted = end - start - Math.ceil((end - start) * UNMOVED_SHARE);
  const most = keyCells > 0 ? Infinity : Math.max(1, Math.min(FEW_EDITS, mostUnshifted));
  const edits: number[] = [];
  for (let index = start; index < end;) {
    const at = index * stride;
    if (edits.push(index) > most || !sameCells(before, at, after, at, keyCells)) return undefined;
    index += 1 + Math.floor(countSame(before, at + stride, after, at + stride, end * stride - at - stride) / stride);
  }
  if (keyCells > 0) return edits;
  // Lone words match by chance, as tiles do, so only those that are side by side can have moved.
  const isLoneWord = stride === 1 && element[0].kind === "word";
  const mayHaveMoved = (to: number, nth: number) =>
    (!isLoneWord || edits[nth - 1] === to - 1 || edits[nth + 1] === to + 1) &&
    edits.some((from) => sameCells(before, from * stride, after, to * stride, stride));
  return edits.some(mayHaveMoved) ? undefined : edits;
}
