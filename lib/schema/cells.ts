/**
 * The one representation of replicated data. A value flattens to a fixed run of cells, and a
 * column says what each cell may hold. A cell is a 32-bit word, or a handle to a string or list;
 * a list is its elements' cells, end to end. Only a table changes a list, and only one that it alone has.
 */
export type Cell = number | string | Cells;
export type Cells = readonly Cell[];

export interface Column {
  readonly kind: "word" | "text" | "list";
  /** The highest word (unsigned), the most UTF-8 bytes, or the most elements. */
  readonly max: number;
  readonly bits: number;
  /** The size, in bits, of a typical change to the word. `bits` means that it is noise. */
  readonly order: number;
  /** The exponent bits of a float, which are all set in NaN and the infinities. */
  readonly exponent: number;
  readonly element: readonly Column[];
  /** How many of an element's first cells identify it. With 0, equal elements are the same. */
  readonly keyCells: number;
}

export const NO_CELLS: Cells = [];

// One literal builds every column, so that hot loops see one object shape.
function column(kind: Column["kind"], max: number, parts: Partial<Column>): Column {
  const { bits = 0, order = 0, exponent = 0, element = [], keyCells = 0 } = parts;
  return { kind, max, bits, order, exponent, element, keyCells };
}

export function wordColumn(max: number, order?: number, exponent?: number): Column {
  const bits = Math.max(1, 32 - Math.clz32(max));
  order ??= bits <= 4 ? bits : Math.min(4, bits >> 2);
  return column("word", max, { bits, order: Math.min(order, bits), exponent });
}

export function textColumn(maxBytes: number): Column {
  return column("text", maxBytes, {});
}

export function listColumn(element: readonly Column[], max: number, keyCells: number): Column {
  return column("list", max, { element, keyCells });
}

export function emptyCell({ kind }: Column): Cell {
  return kind === "word" ? 0 : kind === "text" ? "" : NO_CELLS;
}

export function sameCell(a: Cell, b: Cell): boolean {
  if (a === b) return true;
  return typeof a === "object" && typeof b === "object" && a.length === b.length && sameCells(a, 0, b, 0, a.length);
}

export function sameCells(a: Cells, aAt: number, b: Cells, bAt: number, count: number): boolean {
  return countSame(a, aAt, b, bAt, count) === count;
}

/** How many cells are the same, from these places on. */
export function countSame(a: Cells, aAt: number, b: Cells, bAt: number, most: number): number {
  let count = 0;
  while (count < most && (a[aAt + count] === b[bAt + count] || sameCell(a[aAt + count], b[bAt + count]))) count++;
  return count;
}

/** Roughly the bytes of memory that a cell holds on to. */
export function weigh(cell: Cell): number {
  let bytes = 8;
  if (typeof cell === "string") bytes += cell.length * 2;
  else if (typeof cell === "object") for (const inner of cell) bytes += weigh(inner);
  return bytes;
}

/** Whether every float in these cells is finite. Columns repeat, as they do in a list. */
export function allFinite(columns: readonly Column[], cells: Cells): boolean {
  return cells.every((cell, at) => {
    const { exponent, element } = columns[at % columns.length];
    if (typeof cell === "number") return exponent === 0 || (cell & exponent) !== exponent;
    return typeof cell === "string" || allFinite(element, cell);
  });
}
