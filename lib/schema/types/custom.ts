import type { Cell } from "../cells.js";
import { FieldType, Misfit, NO_SCOPE, requireType, type Scope, type Writable } from "../field-type.js";

export interface CustomType<T, Wire> {
  /** Both sides must agree on it: it is part of the layout hash. */
  readonly name: string;
  /** The form that the value takes on the wire. */
  readonly wire: FieldType<Wire>;
  /** Throw to refuse a value. */
  readonly encode: (value: T) => Writable<Wire>;
  /** Return a new value, or patch `current` and return it. */
  readonly decode: (wire: Wire, current: T | undefined) => T;
}

export class ConvertedType<T, Wire> extends FieldType<T> {
  constructor(private readonly custom: CustomType<T, Wire>) {
    const { name, wire } = custom;
    super(["custom", name, wire.description], wire.columns, wire.words);
    this.isMutable = true;
    this.rounds = wire.rounds;
    this.refs = wire.refs;
  }

  write(value: unknown, cells: Cell[], at: number, scope: Scope): Misfit | undefined {
    const { name, wire, encode } = this.custom;
    try {
      return wire.write(encode(value as T), cells, at, scope);
    } catch (error) {
      return new Misfit(value, `a valid ${name} (${String(error)})`);
    }
  }

  read(cells: ArrayLike<Cell>, at: number, current: unknown, scope: Scope): T {
    const { wire, decode } = this.custom;
    return decode(wire.read(cells, at, undefined, scope), current as T | undefined);
  }

  // Only its own `decode` knows how to make such a value. With none to patch, a later read has it make one.
  override copy(value: object): unknown {
    const cells = this.refs.length === 0 ? this.flatten(value, NO_SCOPE) : undefined;
    try {
      return cells && this.read(cells, 0, undefined, NO_SCOPE);
    } catch {
      return undefined;
    }
  }

  override nudge(base: T, from: T, to: T, amount: number, out: unknown): T {
    const { wire, encode, decode } = this.custom;
    const nudged = wire.nudge(encode(base), encode(from), encode(to), amount, undefined);
    return decode(nudged as Wire, out as T | undefined);
  }
}

/** A type of your own, defined by how its values convert to and from another type. */
export function custom<T, Wire>(definition: CustomType<T, Wire>): FieldType<T> {
  requireType(definition.wire, `The wire of the custom type ${definition.name}`);
  return new ConvertedType(definition);
}
