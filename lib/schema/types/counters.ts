import { type Cell, type Cells, listColumn, sameCell } from "../cells.js";
import { FieldType, type Misfit, NO_SCOPE } from "../field-type.js";
import { counter } from "./integers.js";

const COUNTER = counter();
const STRIDE = COUNTER.columns.length;

/** A value that the library itself keeps as a list of whole numbers. It needs none of ListType's code. */
export class CountersType<T> extends FieldType<T> {
  constructor(
    capacity: number,
    private readonly toNumbers: (value: T) => readonly number[],
    private readonly fromNumbers: (numbers: number[]) => T,
  ) {
    super(["counters"], [listColumn(COUNTER.columns, capacity, 0)]);
  }

  write(value: unknown, cells: Cell[], at: number): Misfit | undefined {
    const list: Cell[] = [];
    for (const number of this.toNumbers(value as T)) {
      const misfit = COUNTER.write(number, list, list.length, NO_SCOPE);
      if (misfit) return misfit;
    }
    if (!sameCell(list, cells[at])) cells[at] = list;
    return undefined;
  }

  read(cells: ArrayLike<Cell>, at: number): T {
    const list = cells[at] as Cells;
    const numbers: number[] = [];
    for (let i = 0; i < list.length; i += STRIDE) numbers.push(COUNTER.read(list, i, undefined, NO_SCOPE));
    return this.fromNumbers(numbers);
  }
}

export function counters(): FieldType<number[]> {
  return new CountersType<number[]>(
    1 << 24,
    (numbers) => numbers,
    (numbers) => numbers,
  );
}
