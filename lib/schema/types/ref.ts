import type { Cell, Cells } from "../cells.js";
import {
  ANY_SCOPE,
  FieldType,
  type Identified,
  Misfit,
  type RefPath,
  requireArgument,
  type Scope,
} from "../field-type.js";
import { counter, joinWords } from "./integers.js";

const ID = counter();

/** The id in the reference that starts at this cell, or 0. */
export function idAt(cells: ArrayLike<Cell>, at: number): number {
  return joinWords(cells[at] as number, cells[at + 1] as number);
}

class RefType<E extends Identified> extends FieldType<E | undefined> {
  constructor(private readonly target: () => abstract new () => E) {
    super(["ref"], ID.columns);
    this.refs = [{ at: 0 }];
  }

  write(value: unknown, cells: Cell[], at: number, scope: Scope): Misfit | undefined {
    if (value === undefined) return ID.write(0, cells, at, scope);
    const Target = this.target();
    if (!(value instanceof Target)) {
      const hint = value === null ? " (for null, wrap t.ref in t.optional)" : "";
      return new Misfit(value, `a ${Target.name} or undefined${hint}`);
    }
    const { id, isSpawned } = value.net;
    if (isSpawned && scope.find(id) !== value && scope !== ANY_SCOPE)
      return new Misfit(value, "an entity of this very world or replica");
    return ID.write(isSpawned ? id : (scope.promisedId?.(value) ?? 0), cells, at, scope);
  }

  read(cells: ArrayLike<Cell>, at: number, _current: unknown, scope: Scope): E | undefined {
    const id = idAt(cells, at);
    const entity = id === 0 ? undefined : scope.find(id);
    return entity instanceof this.target() ? entity : undefined;
  }

  override withoutDeadRefs(value: unknown): unknown {
    const net = (value as Identified | undefined)?.net;
    return net && net.id !== 0 && !net.isSpawned ? undefined : value;
  }
}

/** Another entity. It reads `undefined` while that entity is despawned or unseen. */
export function ref<E extends Identified>(target: () => abstract new () => E): FieldType<E | undefined> {
  requireArgument(
    typeof target === "function" && !target.prototype?.fixedUpdate,
    "t.ref needs a function that returns the class, as in t.ref(() => Player)",
  );
  return new RefType(target);
}

/** Adds the id of every entity that these cells refer to. */
export function collectRefs(paths: readonly RefPath[], cells: Cells, at: number, ids: Set<number>): void {
  for (const { at: offset, list } of paths) {
    if (list) {
      const inner = cells[at + offset] as Cells;
      for (let i = 0; i < inner.length; i += list.stride) collectRefs(list.refs, inner, i, ids);
    } else {
      const id = idAt(cells, at + offset);
      if (id !== 0) ids.add(id);
    }
  }
}
