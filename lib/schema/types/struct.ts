import type { Cell } from "../cells.js";
import {
  type Description,
  FieldType,
  isObject,
  Misfit,
  requireArgument,
  requireType,
  type Scope,
  shiftRefs,
  type ValueOf,
  type Visitor,
} from "../field-type.js";
import { unshare } from "../rewrite.js";

type Parts = Record<string, unknown>;
export type Shape = Record<string, FieldType>;
export type StructOf<S extends Shape> = { -readonly [K in keyof S]: ValueOf<S[K]> };

interface StructMember {
  readonly name: string;
  readonly type: FieldType;
  /** The member's first cell, from the struct's. */
  readonly at: number;
}

export class StructType<T> extends FieldType<T> {
  readonly members: StructMember[] = [];

  constructor(
    shape: Shape,
    private readonly create: (type: FieldType) => object = plainObjects(),
    description?: Description,
  ) {
    const entries = Object.entries(shape);
    super(
      description ?? ["struct", entries.map(([name, type]) => [name, type.description])],
      entries.flatMap(([, type]) => type.columns),
      entries.reduce((sum, [, type]) => sum + type.words, 0),
    );
    let at = 0;
    for (const [name, type] of entries) {
      this.members.push({ name, type, at });
      at += type.columns.length;
    }
    this.isMutable = true;
    this.rounds = entries.some(([, type]) => type.rounds);
    this.refs = this.members.flatMap((member) => shiftRefs(member.type.refs, member.at));
  }

  write(value: unknown, cells: Cell[], at: number, scope: Scope): Misfit | undefined {
    if (!isObject(value)) {
      return new Misfit(value, `an object with ${this.members.map(({ name }) => name).join(", ")}`);
    }
    for (const member of this.members) {
      const misfit = member.type.write(value[member.name], cells, at + member.at, scope);
      if (misfit) return misfit.inside(`.${member.name}`);
    }
    return undefined;
  }

  read(cells: ArrayLike<Cell>, at: number, current: unknown, scope: Scope): T {
    const target = this.reuse(current);
    for (const { name, type, at: offset } of this.members) {
      const part = target[name];
      assign(target, name, part, type.read(cells, at + offset, part, scope));
    }
    return target as T;
  }

  override mapParts(value: unknown, visit: Visitor): unknown {
    if (!isObject(value)) return value;
    let target = value;
    for (const { name, type } of this.members) {
      const part = target[name];
      const next = visit(type, part);
      if (Object.is(part, next)) continue;
      if (Object.isFrozen(target)) target = this.copy(target) as Parts;
      target[name] = next;
    }
    return target;
  }

  override nudge(base: Parts, from: Parts, to: Parts, amount: number, out: unknown): Parts {
    const target = this.reuse(out);
    for (const { name, type } of this.members) {
      const part = target[name];
      assign(target, name, part, type.nudge(base[name], from[name], to[name], amount, part));
    }
    return target;
  }

  private reuse(current: unknown): Parts {
    return isObject(current) ? current : (this.create(this) as Parts);
  }
}

/** Makes objects like `{}`, but with room for just the members that they get, so that a list of them is compact. */
function plainObjects(): () => object {
  const Plain = function () {} as unknown as { new (): object; prototype: object };
  Plain.prototype = Object.prototype;
  return () => new Plain();
}

// A part that was patched in place may be read-only, as an Object3D's `position` is in three.js.
function assign(target: Parts, name: string, part: unknown, next: unknown): void {
  if (next === undefined || !Object.is(part, next)) target[name] = next;
}

/**
 * A shape with one type under each name. It is no literal: `{ x: type, y: type }` would share its hidden
 * class with the game's vectors, and the engine would then box every number that is written to one.
 */
export function shapeOf<const Name extends string, Type extends FieldType>(
  names: readonly Name[],
  type: Type,
): NoInfer<Record<Name, Type>> {
  const shape = Object.create(null) as Record<Name, Type>;
  for (const name of names) shape[name] = type;
  return shape;
}

/** An object with these members. Give a class, and a replica makes new ones as its instances. */
export function struct<S extends Shape>(shape: S): FieldType<StructOf<S>>;
export function struct<S extends Shape, T extends StructOf<S>>(shape: S, Class: new () => T): FieldType<T>;
export function struct(shape: Shape, Class?: new () => object): FieldType {
  const names = Object.keys(shape);
  requireArgument(names.length > 0, "t.struct needs at least one member");
  requireArgument(!names.includes("__proto__"), "t.struct cannot have a member named __proto__");
  for (const name of names) requireType(shape[name], `The member ${name} of t.struct`);
  if (!Class) return new StructType(shape);
  const hasObjects = names.some((name) => shape[name].isMutable);
  return new StructType(shape, hasObjects ? unsharedInstances(Class) : () => new Class());
}

/** A new instance is patched in place, so it must not hold the very constants that its class starts each with. */
function unsharedInstances(Class: new () => object): (type: FieldType) => object {
  const constants = new WeakSet<object>();
  // Unknown until a probe and one more instance are built. Most classes have none, and pay nothing after that.
  let hasConstants: boolean | undefined;
  const seen = { has: (part: object) => constants.has(part) && (hasConstants = true), add() {} };
  return (type) => {
    if (hasConstants === false) return new Class();
    if (hasConstants === undefined) unshare(type, new Class(), constants);
    hasConstants ??= false;
    return unshare(type, new Class(), seen) as object;
  };
}
