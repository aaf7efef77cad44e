import { type Cell, type Cells, wordColumn } from "../cells.js";
import { FieldType, type Misfit, requireType, type Scope, shiftRefs, type Visitor } from "../field-type.js";

export const UNDEFINED = 0;
export const NULL = 1;
export const PRESENT = 2;

export class OptionalType<T> extends FieldType<T | undefined> {
  private readonly absent: Cells;

  constructor(readonly inner: FieldType<T>) {
    super(["optional", inner.description], [wordColumn(PRESENT), ...inner.columns], 1 + inner.words);
    this.absent = inner.emptyCells();
    this.isMutable = inner.isMutable;
    this.rounds = inner.rounds;
    this.refs = shiftRefs(inner.refs, 1);
  }

  write(value: unknown, cells: Cell[], at: number, scope: Scope): Misfit | undefined {
    cells[at] = value === undefined ? UNDEFINED : value === null ? NULL : PRESENT;
    if (cells[at] === PRESENT) return this.inner.write(value, cells, at + 1, scope);
    // The last value must not linger where a late joiner would receive it.
    for (let i = 0; i < this.absent.length; i++) cells[at + 1 + i] = this.absent[i];
    return undefined;
  }

  read(cells: ArrayLike<Cell>, at: number, current: unknown, scope: Scope): T | undefined {
    if (cells[at] === PRESENT) return this.inner.read(cells, at + 1, current ?? undefined, scope);
    return cells[at] === NULL ? (null as T) : undefined;
  }

  override mapParts(value: unknown, visit: Visitor): unknown {
    return isAbsent(value) ? value : visit(this.inner, value);
  }

  override nudge(base: unknown, from: unknown, to: unknown, amount: number, out: unknown): unknown {
    if (isAbsent(base) || isAbsent(from) || isAbsent(to)) return base;
    return this.inner.nudge(base, from, to, amount, out);
  }
}

function isAbsent(value: unknown): boolean {
  return value === undefined || value === null;
}

/** A value, `undefined` or `null`. Each arrives as itself. */
export function optional<T>(type: FieldType<T>): FieldType<T | undefined> {
  requireType(type, "t.optional");
  return new OptionalType(type);
}
