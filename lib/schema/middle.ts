import { type Cell, type Cells, type Column, sameCells } from "./cells.js";
import { hashText } from "./hash.js";

export const NEW_ELEMENT = -1;
/** If this share of the elements kept their places, nothing shifted. */
export const UNMOVED_SHARE = 0.8;

/** How far ahead a run is followed to judge a match, and how many removals are tried by position. */
const LOOKAHEAD = 12;
const NEARBY = 4;

/** Searches the part of two lists that lies between their common start and their common end. */
export class Middle {
  private readonly stride: number;
  private readonly compared: number;
  private readonly taken: Uint8Array;
  /** For each element of `after`, from `start` on: the element of `before` that it was, or NEW_ELEMENT. */
  private readonly sources: number[];
  private byHash: Map<number, number[]> | undefined;

  constructor(
    private readonly column: Column,
    private readonly before: Cells,
    private readonly after: Cells,
    private readonly start: number,
    private readonly beforeEnd: number,
    private readonly afterEnd: number,
  ) {
    this.stride = column.element.length;
    this.compared = column.keyCells || this.stride;
    this.taken = new Uint8Array(beforeEnd - start);
    this.sources = Array<number>(afterEnd - start).fill(NEW_ELEMENT);
  }

  /** What each element of `after` was, from `start` on. No index appears twice. */
  match(): number[] {
    if (this.beforeEnd === this.afterEnd) this.matchInPlace();
    this.matchEqual();
    if (this.column.keyCells === 0) this.matchEdited();
    return this.sources;
  }

  /** If nothing shifted, the elements that kept their places need no search. */
  private matchInPlace(): void {
    const { start, afterEnd } = this;
    const unmoved: number[] = [];
    for (let at = start; at < afterEnd; at++) if (this.matches(at, at)) unmoved.push(at);
    if (unmoved.length >= (afterEnd - start) * UNMOVED_SHARE) for (const at of unmoved) this.take(at, at);
  }

  private matchEqual(): void {
    let cursor = this.start;
    for (let to = this.start; to < this.afterEnd; to++) {
      if (this.sources[to - this.start] !== NEW_ELEMENT) {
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
  private matchEdited(): void {
    const { sources, start, afterEnd } = this;
    for (let to = start; to < afterEnd; to++) {
      if (sources[to - start] !== NEW_ELEMENT) continue;
      const previous = to === start ? start - 1 : sources[to - start - 1];
      const left = previous === NEW_ELEMENT && to > start ? NEW_ELEMENT : previous + 1;
      const right = (to + 1 === afterEnd ? this.beforeEnd : sources[to - start + 1]) - 1;
      const from = this.likeness(right, to) > this.likeness(left, to) ? right : left;
      if (this.isFree(from)) this.take(from, to);
    }
  }

  private search(cursor: number, to: number): number {
    // Once there is an index, it can say at once that no equal element is left.
    if (this.byHash && this.lookUp(to) === NEW_ELEMENT) return NEW_ELEMENT;
    let best = NEW_ELEMENT;
    let bestRun = 0;
    for (let candidate = 0; candidate <= NEARBY + 1 && bestRun < LOOKAHEAD; candidate++) {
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
    this.sources[to - this.start] = from;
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
