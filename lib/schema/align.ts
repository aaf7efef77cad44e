import { type Cell, type Cells, type Column, sameCells } from "./cells.js";
import { hashText } from "./hash.js";

export const NEW_ELEMENT = -1;

/** How far ahead a run is followed to judge a match, and how many removals are tried by position. */
const LOOKAHEAD = 12;
const NEARBY = 4;
const UNMOVED_SHARE = 0.8;

/**
 * For each element of `after`, the index of the element of `before` that it was, or NEW_ELEMENT.
 * No index appears twice. The wire, in-place patching and item streams all follow this one answer.
 * It takes linear time, so it is a good edit script and not always the shortest.
 */
export function align(column: Column, before: Cells, after: Cells): number[] {
  const stride = column.element.length;
  const compared = column.keyCells || stride;
  let beforeEnd = before.length / stride;
  let afterEnd = after.length / stride;
  const sources = Array<number>(afterEnd);
  let start = 0;
  const shared = Math.min(beforeEnd, afterEnd);
  while (start < shared && sameCells(before, start * stride, after, start * stride, compared)) {
    sources[start] = start++;
  }
  while (
    Math.min(beforeEnd, afterEnd) > start &&
    sameCells(before, (beforeEnd - 1) * stride, after, (afterEnd - 1) * stride, compared)
  ) {
    sources[--afterEnd] = --beforeEnd;
  }
  if (afterEnd === start) return sources;
  if (afterEnd === start + 1 && beforeEnd === afterEnd && column.keyCells === 0) {
    sources[start] = start;
    return sources;
  }
  sources.fill(NEW_ELEMENT, start, afterEnd);
  if (beforeEnd > start) {
    const middle = new Middle(column, before, after, start, beforeEnd, afterEnd, sources);
    if (beforeEnd === afterEnd) middle.matchInPlace();
    middle.matchEqual();
    if (column.keyCells === 0) middle.matchEdited();
  }
  return sources;
}

/** The index of the one element that differs, if that is all that happened. Otherwise NEW_ELEMENT. */
export function soleEdit({ element, keyCells }: Column, before: Cells, after: Cells): number {
  if (before.length !== after.length) return NEW_ELEMENT;
  const stride = element.length;
  let first = 0;
  while (first < before.length && before[first] === after[first]) first++;
  const start = first - (first % stride);
  for (let at = start + stride; at < before.length; at++) if (before[at] !== after[at]) return NEW_ELEMENT;
  return first < before.length && first - start >= keyCells ? start / stride : NEW_ELEMENT;
}

/** The part of two lists that lies between their common start and their common end. */
class Middle {
  private readonly stride: number;
  private readonly compared: number;
  private readonly taken: Uint8Array;
  private byHash: Map<number, number[]> | undefined;

  constructor(
    column: Column,
    private readonly before: Cells,
    private readonly after: Cells,
    private readonly start: number,
    private readonly beforeEnd: number,
    private readonly afterEnd: number,
    private readonly sources: number[],
  ) {
    this.stride = column.element.length;
    this.compared = column.keyCells || this.stride;
    this.taken = new Uint8Array(beforeEnd - start);
  }

  /** If nearly all elements kept their places, nothing shifted, and those need no search. */
  matchInPlace(): void {
    const { start, afterEnd } = this;
    const unmoved: number[] = [];
    for (let at = start; at < afterEnd; at++) if (this.matches(at, at)) unmoved.push(at);
    if (unmoved.length >= (afterEnd - start) * UNMOVED_SHARE) for (const at of unmoved) this.take(at, at);
  }

  matchEqual(): void {
    let cursor = this.start;
    for (let to = this.start; to < this.afterEnd; to++) {
      if (this.sources[to] !== NEW_ELEMENT) {
        cursor = to + 1;
        continue;
      }
      const from = this.matches(cursor, to) ? cursor : this.search(cursor, to);
      if (from !== NEW_ELEMENT) {
        this.take(from, to);
        cursor = from + 1;
      } else if (this.run(cursor + 1, to + 1) >= this.run(cursor, to + 1)) {
        cursor++;
      }
    }
  }

  /** Pairs what is left with a leftover beside its neighbour's source: an edit, not a swap. */
  matchEdited(): void {
    const { sources, start, afterEnd } = this;
    for (let to = start; to < afterEnd; to++) {
      if (sources[to] !== NEW_ELEMENT) continue;
      const previous = to === start ? start - 1 : sources[to - 1];
      const left = previous === NEW_ELEMENT && to > start ? NEW_ELEMENT : previous + 1;
      const right = (to + 1 === afterEnd ? this.beforeEnd : sources[to + 1]) - 1;
      const from = this.likeness(right, to) > this.likeness(left, to) ? right : left;
      if (this.isFree(from)) this.take(from, to);
    }
  }

  private search(cursor: number, to: number): number {
    let best = NEW_ELEMENT;
    let bestRun = 0;
    for (let candidate = 0; candidate <= NEARBY + 1; candidate++) {
      const from = candidate < NEARBY ? cursor + 1 + candidate : candidate === NEARBY ? to : this.lookUp(to);
      const run = this.run(from, to);
      if (run > bestRun) [best, bestRun] = [from, run];
    }
    // Lone words match by chance, as tiles do. They move only if that beats an edit in place.
    if (this.stride > 1 || typeof this.after[to] !== "number") return best;
    return bestRun > 1 && bestRun > this.run(cursor + 1, to + 1) ? best : NEW_ELEMENT;
  }

  private lookUp(to: number): number {
    if (!this.byHash) {
      this.byHash = new Map();
      for (let from = this.beforeEnd - 1; from >= this.start; from--) {
        if (!this.isFree(from)) continue;
        const hash = hashCells(this.before, from * this.stride, this.compared);
        const equals = this.byHash.get(hash);
        if (equals) equals.push(from);
        else this.byHash.set(hash, [from]);
      }
    }
    const equals = this.byHash.get(hashCells(this.after, to * this.stride, this.compared)) ?? [];
    while (equals.length > 0 && !this.isFree(equals.at(-1)!)) equals.pop();
    return equals.at(-1) ?? NEW_ELEMENT;
  }

  private run(from: number, to: number): number {
    let length = 0;
    while (length < LOOKAHEAD && this.matches(from + length, to + length)) length++;
    return length;
  }

  private matches(from: number, to: number): boolean {
    const { before, after, stride } = this;
    return (
      to < this.afterEnd && this.isFree(from) && sameCells(before, from * stride, after, to * stride, this.compared)
    );
  }

  private likeness(from: number, to: number): number {
    if (!this.isFree(from)) return -1;
    const { before, after, stride } = this;
    let equal = 0;
    for (let i = 0; i < stride; i++) {
      if (sameCells(before, from * stride + i, after, to * stride + i, 1)) equal++;
    }
    return equal;
  }

  private isFree(from: number): boolean {
    return from >= this.start && from < this.beforeEnd && this.taken[from - this.start] === 0;
  }

  private take(from: number, to: number): void {
    this.taken[from - this.start] = 1;
    this.sources[to] = from;
  }
}

function hashCells(cells: Cells, at: number, count: number): number {
  let hash = count;
  for (let i = 0; i < count; i++) {
    hash = Math.imul(hash ^ hashCell(cells[at + i]), 0x9e37_79b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

function hashCell(cell: Cell): number {
  if (typeof cell === "number") return cell;
  return typeof cell === "string" ? hashText(cell) | 0 : hashCells(cell, 0, cell.length);
}
