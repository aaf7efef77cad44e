import { type Cell, type Cells, type Column, emptyCell } from "./cells.js";

/** Anything with an entity's identity. The schema knows no more of entities than this. */
export interface Identified {
  readonly net: { readonly id: number; readonly isSpawned: boolean };
}

/** Where references resolve. */
export interface Scope {
  find(id: number): Identified | undefined;
  /** The id that an entity is about to spawn with, if that is known. */
  promisedId?(entity: Identified): number | undefined;
}

export const NO_SCOPE: Scope = { find: () => undefined };
/** Takes an entity of whichever world. */
export const ANY_SCOPE: Scope = { find: () => undefined };

/** A type as JSON: the name of its `t.*` function, then the arguments. */
export type Description = readonly [name: string, ...parameters: unknown[]];

export type Visitor = (type: FieldType, value: unknown) => unknown;

/** Why a value does not fit. It is returned, not thrown: a bad value recurs on every tick. */
export class Misfit {
  path = "";

  constructor(
    readonly value: unknown,
    readonly expected: string,
  ) {}

  inside(step: string): this {
    this.path = step + this.path;
    return this;
  }

  describe(subject: string): string {
    return `${subject}${this.path} is ${show(this.value)}, but must be ${this.expected}`;
  }
}

export function show(value: unknown): string {
  if (typeof value === "string") {
    return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  }
  if (typeof value === "function") return "a function";
  if (typeof value === "bigint") return `${value}n`;
  if (!isObject(value)) return String(value);
  const size = value.length ?? value.size;
  return `${value.constructor?.name ?? "Object"}${typeof size === "number" ? `(${size})` : ""}`;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

export function requireArgument(holds: boolean, message: string): asserts holds {
  if (!holds) throw new TypeError(message);
}

export function requireType(type: unknown, where: string): void {
  requireArgument(type instanceof FieldType, `${where} needs a field type, such as t.int32()`);
}

/** What a `t.*` function returns: how a value of type `T` replicates. */
export abstract class FieldType<T = unknown> {
  /** Carries `T` for the compiler. It has no value. */
  declare readonly valueType: T;
  /** The 32-bit words that the type takes in a layout. */
  readonly words: number;
  /** @internal */
  readonly description: Description;
  /** @internal */
  readonly columns: readonly Column[];
  /** @internal Values are objects, which a replica patches in place. */
  isMutable = false;
  /** @internal Some values lose precision on the wire. */
  rounds = false;
  /** @internal Columns, relative to the type, at which a reference's id starts. */
  refs: readonly RefPath[] = [];

  /** @internal */
  constructor(description: Description, columns: readonly Column[], words?: number) {
    this.description = description;
    this.columns = columns;
    this.words = words ?? columns.reduce((sum, { kind }) => sum + (kind === "word" ? 1 : 2), 0);
  }

  /** Whether the value can replicate as this type, or would be a `FieldError`. */
  fits(value: unknown): boolean {
    return this.flatten(value, ANY_SCOPE) !== undefined;
  }

  /** @internal Overwrites the cells at `at`, which hold an earlier value. Lists reuse it. */
  abstract write(value: unknown, cells: Cell[], at: number, scope: Scope): Misfit | undefined;

  /** @internal Returns the value that the cells hold, patching `current` where it can. */
  abstract read(cells: ArrayLike<Cell>, at: number, current: unknown, scope: Scope): T;

  /** @internal Replaces each direct part of a value, in place, by what `visit` returns. */
  mapParts(value: unknown, _visit: Visitor): unknown {
    return value;
  }

  /** @internal Clears the references to entities that have despawned, in place where it can. */
  withoutDeadRefs(value: unknown): unknown {
    return this.refs.length === 0 ? value : this.mapParts(value, (type, part) => type.withoutDeadRefs(part));
  }

  /** @internal `base + (to - from) * amount`, patching `out`. A discrete type stays at `base`. */
  nudge(base: unknown, _from: unknown, _to: unknown, _amount: number, _out: unknown): unknown {
    return base;
  }

  /** @internal A copy that can be patched without touching the value. Its parts may still be shared. */
  copy(value: object): unknown {
    return Object.assign(Object.create(Object.getPrototypeOf(value)), value);
  }

  /** @internal For a collection: a function that says how each version differs from the last. */
  trackItems?(scope: Scope): (cells: Cells) => ItemChanges<unknown, unknown>;

  /** @internal For a collection, where code can be generated. */
  loops?(): ListLoops | undefined;

  /** @internal A value's cells, or undefined if it does not fit. */
  flatten(value: unknown, scope: Scope): Cell[] | undefined {
    const cells = this.emptyCells();
    return this.write(value, cells, 0, scope) ? undefined : cells;
  }

  /** @internal The cells after becoming a value in this scope, where some references may not resolve. */
  resolvedIn(cells: Cells, scope: Scope): Cell[] | undefined {
    return this.flatten(this.read(cells, 0, undefined, scope), scope);
  }

  /** @internal */
  emptyCells(): Cell[] {
    return this.columns.map(emptyCell);
  }
}

export const NO_EDIT = -1;
export const OTHER_EDITS = -2;

/** Generated code for a collection in which at most one element was edited in place, as is usual. */
export interface ListLoops {
  /** Where in `cells` the edited element starts, with its new cells in `element`. Otherwise NO_EDIT or OTHER_EDITS. */
  readonly findEdit: (list: unknown, cells: Cells, element: Cell[]) => number;
  /** Makes the list hold these cells. False if this takes `FieldType.read`. */
  readonly patch: (list: unknown, cells: Cells) => boolean;
  /** Reads enough of each list to bring it into the cache. The result means nothing. */
  readonly prefetch: (lists: readonly unknown[]) => number;
}

/** Where references lie in a run of cells: at a cell, or in each element of the list there. */
export interface RefPath {
  readonly at: number;
  readonly list?: { readonly stride: number; readonly refs: readonly RefPath[] };
}

export function shiftRefs(refs: readonly RefPath[], by: number): RefPath[] {
  return refs.map((path) => ({ ...path, at: path.at + by }));
}

/** What one tick did to a collection. An array's keys are indices, and a set's are its members. */
export interface ItemChanges<Key, Item> {
  readonly added: readonly { readonly key: Key; readonly value: Item }[];
  /** An array's indices here are those from before the change. */
  readonly removed: readonly { readonly key: Key; readonly value: Item }[];
  readonly changed: readonly { readonly key: Key; readonly value: Item; readonly previous: Item }[];
  /** Whether the items that stayed are in another order. */
  readonly reordered: boolean;
}

/** The TypeScript type that a field type gives. */
export type ValueOf<Type> = Type extends FieldType<infer T> ? T : never;

type Opaque = Identified | ArrayBufferView | Date | ((...args: never[]) => unknown);

/** What may be written as a `T`: read-only collections, and `null` or no key for `undefined`. */
export type Writable<T> = T extends undefined
  ? undefined | null
  : T extends Opaque
    ? T
    : T extends readonly (infer Item)[]
      ? readonly Writable<Item>[]
      : T extends ReadonlyMap<infer Key, infer Item>
        ? ReadonlyMap<Writable<Key>, Writable<Item>>
        : T extends ReadonlySet<infer Item>
          ? ReadonlySet<Writable<Item>>
          : T extends object
            ? { [K in keyof T as undefined extends T[K] ? K : never]?: Writable<T[K]> } & {
                [K in keyof T as undefined extends T[K] ? never : K]: Writable<T[K]>;
              }
            : T;

/** A copy of a value's data, which later frames leave alone. Entities stay themselves. */
export type Snapshot<T> = T extends Opaque
  ? T
  : T extends readonly (infer Item)[]
    ? Snapshot<Item>[]
    : T extends ReadonlyMap<infer Key, infer Item>
      ? Map<Snapshot<Key>, Snapshot<Item>>
      : T extends ReadonlySet<infer Item>
        ? Set<Snapshot<Item>>
        : T extends object
          ? { [K in keyof T as T[K] extends (...args: never[]) => unknown ? never : K]: Snapshot<T[K]> }
          : T;
