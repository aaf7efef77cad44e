import { align, NEW_ELEMENT, type Run } from "../align.js";
import { type Cells, NO_CELLS } from "../cells.js";
import { isObject, type Scope } from "../field-type.js";
import type { Entry } from "./containers.js";
import type { ListType } from "./list.js";

// Each of these takes a pass over the list. Beyond this many, one pass deals with all.
const MOST_REMOVALS = 16;
const MOST_ALIAS_SEARCHES = 16;

/**
 * Makes a list, whose cells are `held`, hold `next`. Its objects move with their elements, and are patched in place.
 * If nothing is held, every element is made anew.
 */
export function patchList(type: ListType<unknown>, list: unknown, held: Cells, next: Cells, scope: Scope): unknown {
  const runs = align(type.columns[0], held, next);
  if (patchesAlias(type, list, held, runs, scope)) return patchList(type, list, NO_CELLS, next, scope);
  if (!keepsOrder(type, held, next, runs)) return rebuild(type, list, next, runs, scope);
  const { container, item, stride, itemAt } = type;
  // Reading runs the game's code, which may throw, so the list keeps its shape until all is read.
  const writes: { index: number; key: unknown; value: unknown }[] = [];
  for (const run of runs) {
    if (!isStale(type, run)) continue;
    for (let index = run.to, source = run.from; index < run.to + run.count; index++, source++) {
      const key = keyAt(type, next, index, scope);
      const current = run.from === NEW_ELEMENT ? undefined : container.get(list, source, key);
      writes.push({ index, key, value: item?.read(next, index * stride + itemAt, current, scope) });
    }
  }
  removeGaps(type, list, held, runs, scope);
  for (const { index, key, value } of writes) container.set(list, index, key, value);
  return list;
}

// Equal ids do not make equal references: the target may have come or gone.
function isStale({ refs }: ListType<unknown>, { from, isEdited }: Run): boolean {
  return isEdited || from === NEW_ELEMENT || refs.length > 0;
}

function keyAt({ key, stride }: ListType<unknown>, cells: Cells, index: number, scope: Scope): unknown {
  return key?.read(cells, index * stride, undefined, scope);
}

/** Patching one place of an object that is in the list twice would change the other too. */
function patchesAlias(
  type: ListType<unknown>,
  list: unknown,
  held: Cells,
  runs: readonly Run[],
  scope: Scope,
): boolean {
  const { container } = type;
  if (!type.item?.isMutable) return false;
  let searches = type.hasPlainKeys ? MOST_ALIAS_SEARCHES : 0;
  for (const run of runs) {
    if (run.from === NEW_ELEMENT || !isStale(type, run)) continue;
    if ((searches -= run.count) < 0) {
      const objects = container
        .entries(list)
        .map(([, item]) => item)
        .filter(isObject);
      return new Set(objects).size < objects.length;
    }
    for (let index = run.from; index < run.from + run.count; index++) {
      const item = container.get(list, index, keyAt(type, held, index, scope));
      if (isObject(item) && container.repeats!(list, item)) return true;
    }
  }
  return false;
}

/** Whether it is enough to remove elements, edit them where they stand, and add some at the end. */
function keepsOrder(type: ListType<unknown>, held: Cells, next: Cells, runs: readonly Run[]): boolean {
  if (held.length === 0 || !type.hasPlainKeys) return false;
  let removalsLeft = type.container.remove ? MOST_REMOVALS : 0;
  let cursor = 0;
  for (const run of runs) {
    if (run.from === NEW_ELEMENT) return run === runs.at(-1) && type.container.remove !== undefined;
    if (run.from < cursor || (run.from > cursor && removalsLeft-- === 0)) return false;
    cursor = run.from + run.count;
  }
  return type.container.remove !== undefined || held.length === next.length;
}

function removeGaps(type: ListType<unknown>, list: unknown, held: Cells, runs: readonly Run[], scope: Scope): void {
  const heldKey = (index: number) => keyAt(type, held, index, scope);
  // From the end, so that what is yet to be removed keeps its index.
  let end = held.length / type.stride;
  for (let nth = runs.length - 1; nth >= 0; nth--) {
    const { from, count } = runs[nth];
    if (from === NEW_ELEMENT) continue;
    if (from + count < end) type.container.remove!(list, from + count, end, heldKey);
    end = from;
  }
  if (end > 0) type.container.remove!(list, 0, end, heldKey);
}

function rebuild(type: ListType<unknown>, list: unknown, next: Cells, runs: readonly Run[], scope: Scope): unknown {
  const old = runs.every(({ from }) => from === NEW_ELEMENT) ? [] : type.container.entries(list);
  const entries: Entry[] = [];
  for (const run of runs) {
    for (let i = 0; i < run.count; i++) {
      const entry = run.from === NEW_ELEMENT ? undefined : old[run.from + i];
      entries.push(isStale(type, run) ? type.readEntry(next, run.to + i, entry, scope) : entry!);
    }
  }
  return type.fill(list, entries);
}
