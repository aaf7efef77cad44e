import type { Cell, Column } from "../cells.js";
import { type Description, FieldType, Misfit } from "../field-type.js";

/** A value of one or two words. These are closures so that generated code can inline them. */
export interface Scalar<T> {
  readonly columns: readonly Column[];
  /** Completes "must be …". */
  readonly expected: string;
  readonly rounds?: boolean;
  readonly isMutable?: boolean;
  readonly fits: (value: unknown) => boolean;
  readonly toWord: (value: T, index: number) => number;
  readonly fromWords: (first: number, second: number, current: unknown) => T;
  readonly nudge?: (base: T, from: T, to: T, amount: number, out: unknown) => T;
}

export class ScalarType<T> extends FieldType<T> {
  constructor(
    description: Description,
    readonly scalar: Scalar<T>,
  ) {
    super(description, scalar.columns);
    this.rounds = scalar.rounds ?? false;
    this.isMutable = scalar.isMutable ?? false;
  }

  write(value: unknown, cells: Cell[], at: number): Misfit | undefined {
    const { fits, toWord, expected } = this.scalar;
    if (!fits(value)) return new Misfit(value, expected);
    cells[at] = toWord(value as T, 0);
    if (this.words > 1) cells[at + 1] = toWord(value as T, 1);
    return undefined;
  }

  read(cells: ArrayLike<Cell>, at: number, current: unknown): T {
    const second = this.words > 1 ? (cells[at + 1] as number) : 0;
    return this.scalar.fromWords(cells[at] as number, second, current);
  }

  override nudge(base: T, from: T, to: T, amount: number, out: unknown): T {
    return this.scalar.nudge?.(base, from, to, amount, out) ?? base;
  }
}
