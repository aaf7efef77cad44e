import type { Blueprint } from "../schema/blueprint.js";
import type { Cell, Cells } from "../schema/cells.js";
import { type FieldType, isObject, NO_SCOPE, type Scope } from "../schema/field-type.js";
import { OptionalType } from "../schema/types/optional.js";
import { StructType } from "../schema/types/struct.js";
import { setValue, valueOf } from "./assign.js";
import type { Entity } from "./entity.js";

/** More waiting presses than a hand can make would only play out long after they were meant. */
const MAX_WAITING_PRESSES = 8;

export const VIEW_LAG_SCALE = 256;

/**
 * Turns input that comes at any time into one input a tick. The last value wins, except that a
 * bool which was set is true for at least one tick, and each press for exactly one.
 */
export class InputBuffer {
  readonly neutral: Cell[];
  private held: Cell[];
  private readonly input: NonNullable<Blueprint["input"]>;
  private readonly bools: number[] = [];
  private readonly presses: number[] = [];
  /** For each of those cells, the ticks on which it is still to be true. */
  private readonly owed: number[];

  constructor({ input, probe }: Blueprint) {
    this.input = input!;
    this.neutral = this.input.type.flatten(Reflect.get(probe, this.input.name), NO_SCOPE)!;
    this.held = this.neutral.slice();
    this.owed = this.neutral.map(() => 0);
    this.findButtons(this.input.type, 0);
  }

  /** The input with some members changed. Throws if one does not fit. */
  cellsFor(changes: object, label: string, scope: Scope): Cells {
    const { type } = this.input;
    const current = type.read(this.held, 0, undefined, scope) as object;
    const unknown = Object.keys(changes).find((name) => !Object.hasOwn(current, name));
    if (unknown) throw new TypeError(`${label} has no member "${unknown}"`);
    const cells = this.held.slice();
    const misfit = type.write({ ...current, ...changes }, cells, 0, scope);
    if (misfit) throw new TypeError(misfit.describe(label));
    return cells;
  }

  push(cells: Cells): void {
    const { owed, held } = this;
    for (const at of this.bools) if (cells[at] === 1 && held[at] === 0) owed[at] = 1;
    this.held = cells.slice();
    for (const at of this.presses) {
      owed[at] = Math.min(MAX_WAITING_PRESSES, owed[at] + (cells[at] as number));
      this.held[at] = 0;
    }
  }

  /** The input for one tick. */
  take(): Cells {
    const cells = this.held.slice();
    this.owed.forEach((ticks, at) => {
      if (ticks === 0) return;
      cells[at] = 1;
      this.owed[at]--;
    });
    return cells;
  }

  /** A new object each tick, so that game code may keep or change what it was given. */
  give(entity: Entity, cells: Cells, scope: Scope): void {
    const value = this.input.type.read(cells, 0, undefined, scope) as object;
    const current = valueOf(entity, this.input);
    setValue(
      entity,
      this.input,
      isObject(current) ? Object.setPrototypeOf(value, Object.getPrototypeOf(current)) : value,
    );
  }

  private findButtons(type: FieldType, at: number): void {
    const [name] = type.description;
    if (name === "bool") this.bools.push(at);
    else if (name === "press") this.presses.push(at);
    else if (type instanceof OptionalType) this.findButtons(type.inner, at + 1);
    else if (type instanceof StructType)
      for (const member of type.members) this.findButtons(member.type, at + member.at);
  }
}
