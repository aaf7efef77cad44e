import type { Cells } from "../cells.js";
import { flatten, type Flattened, matches } from "../comparisons.js";
import { type FieldType, type ListLoops, Misfit, NO_EDIT, NO_SCOPE, OTHER_EDITS, type Scope } from "../field-type.js";
import { Generator } from "../generator.js";
import type { Container } from "./containers.js";

/** Gets each element that may differ from its cells, and returns the list's cells so far. */
export type Reviser = (
  next: Cells,
  before: Cells,
  at: number,
  key: unknown,
  item: unknown,
  scope: Scope,
) => Cells | Misfit;

export type Comparison = (list: unknown, before: Cells, scope: Scope) => Cells | Misfit;

/** How a collection lays out its elements. */
export interface ListShape {
  readonly container: Container;
  readonly key: FieldType | undefined;
  readonly item: FieldType | undefined;
  /** An element's cells, and where among them its item starts. */
  readonly stride: number;
  readonly itemAt: number;
  readonly hasPlainKeys: boolean;
}

export interface GeneratedLoops extends ListLoops {
  readonly compare: Comparison;
}

/** The loops over one type of collection. What plain moves cannot do goes to `revise`. */
export function generateLoops(shape: ListShape, revise: Reviser): GeneratedLoops | undefined {
  const compare = generateComparison(shape, generateReviser(shape, revise) ?? revise);
  return (
    compare && {
      compare,
      findEdit: generateFindEdit(shape),
      patch: generatePatch(shape),
      prefetch: generatePrefetch(shape),
    }
  );
}

function generateComparison(shape: ListShape, revise: Reviser): Comparison | undefined {
  const code = new Generator();
  const onDifference = `
    next = ${code.constant(revise)}(next, cells, at, key, item, scope);
    if (next instanceof ${code.constant(Misfit)}) break;`;
  const body = `let next = cells; ${eachDifference(code, shape, onDifference)} return next;`;
  return code.compile("list, cells, scope", body) as Comparison | undefined;
}

/** Takes an element whose words changed. A new element, a new string or a bad value goes to `revise`. */
function generateReviser(shape: ListShape, revise: Reviser): Reviser | undefined {
  const code = new Generator();
  const flat = flattenElement(code, shape, "key", "item", (index) => `before[at + ${index}]`);
  if (!flat) return undefined;
  const body = `
    if (!(at < before.length && ${flat.test})) return ${code.constant(revise)}(next, before, at, key, item, scope);
    if (next === before) next = before.slice();
    ${flat.cells.map((cell, index) => `next[at + ${index}] = ${cell};`).join(" ")}
    return next;`;
  return code.compile("next, before, at, key, item, scope", body) as Reviser | undefined;
}

function generateFindEdit(shape: ListShape): ListLoops["findEdit"] {
  const code = new Generator();
  const flat = flattenElement(code, shape, "editedKey", "editedItem", (index) => `cells[edited + ${index}]`);
  const stores = flat?.cells.map((cell, index) => `element[${index}] = ${cell};`).join(" ");
  const body = `
    ${findSoleEdit(code, shape, NO_EDIT, OTHER_EDITS)}
    ${flat ? `if (${flat.test}) { ${stores} return edited; }` : ""}
    return ${OTHER_EDITS};`;
  return code.compile("list, cells, element", body) as ListLoops["findEdit"];
}

function generatePatch(shape: ListShape): ListLoops["patch"] {
  const { container, item, stride, itemAt } = shape;
  if (!item || !shape.hasPlainKeys || item.refs.length > 0) return () => false;
  const code = new Generator();
  // Patching one place of an object that is in the list twice would change the other too.
  const refuseAliases = `if (typeof editedItem === "object" && ${code.constant(container.repeats)}(list, editedItem)) return false;`;
  const moves = code.patch(item, "patched", (index) => `cells[edited + ${itemAt + index}]`);
  const read = `patched = ${code.constant(item)}.read(cells, edited + ${itemAt}, editedItem, ${code.constant(NO_SCOPE)});`;
  const body = `
    ${findSoleEdit(code, shape, true, false)}
    ${item.isMutable ? refuseAliases : ""}
    let patched = editedItem;
    ${moves ? `try { if (${moves.test}) { ${moves.body} } else ${read} } catch { return false; }` : read}
    if (!Object.is(patched, editedItem))
      ${code.constant(container.set)}(list, (edited / ${stride}) | 0, editedKey, patched);
    return true;`;
  return code.compile("list, cells", body) as ListLoops["patch"];
}

// Each pass goes one pointer further, so that no read waits for the one before it.
function generatePrefetch({ container }: ListShape): ListLoops["prefetch"] {
  const code = new Generator();
  const forEachList = `for (let nth = 0; nth < lists.length; nth++) { const list = lists[nth];`;
  const body = `
    let sum = 0;
    ${forEachList} sum += list.${container.sizeName} | 0; }
    ${forEachList} ${container.sample} if (typeof item === "object") sum++; } }
    return sum;`;
  return code.compile("lists", body) as ListLoops["prefetch"];
}

/** As `flatten`, for an element whose strings are those that `cell` gives, and so are known to fit. */
function flattenElement(
  code: Generator,
  { key, item }: ListShape,
  keySource: string,
  itemSource: string,
  cell: (index: number) => string,
): Flattened | undefined {
  const parts = [...(key ? [flatten(code, key, keySource)] : []), ...(item ? [flatten(code, item, itemSource)] : [])];
  if (!parts.every((part) => part !== undefined)) return undefined;
  const cells = parts.flatMap((part) => part.cells);
  const sameStrings = [...(key?.columns ?? []), ...(item?.columns ?? [])].flatMap(({ kind }, index) =>
    kind === "word" ? [] : `${cells[index]} === ${cell(index)}`,
  );
  return { test: [...parts.map(({ test }) => test), ...sameStrings].join(" && "), cells };
}

/**
 * Statements that go on only if `list` differs from `cells` in just one element, under the same key. That needs no
 * alignment. They leave where it starts in `edited`, and what the list has there in `editedKey` and `editedItem`.
 */
function findSoleEdit<Result>(code: Generator, shape: ListShape, ifSame: Result, otherwise: Result): string {
  const { container, key, stride } = shape;
  const giveUp = `return ${JSON.stringify(otherwise)};`;
  const isSameKey = key ? (matches(code, key, "editedKey", (index) => `cells[edited + ${index}]`) ?? "false") : "true";
  return `
    if (!${code.constant(container.accepts)}(list) || list.${container.sizeName} * ${stride} !== cells.length) ${giveUp}
    let edited = -1, editedKey, editedItem;
    ${eachDifference(code, shape, `if (edited >= 0) ${giveUp} edited = at; editedKey = key; editedItem = item;`)}
    if (edited < 0) return ${JSON.stringify(ifSame)};
    try { if (!(${isSameKey})) ${giveUp} } catch { ${giveUp} }`;
}

/** A loop over `list` that runs these statements for each element that is not surely what `cells` holds `at`. */
function eachDifference(code: Generator, shape: ListShape, statements: string): string {
  const { container, key, item, stride, itemAt } = shape;
  const tests = [
    ...(key ? [matches(code, key, "key", (index) => `cells[at + ${index}]`)] : []),
    ...(item ? [matches(code, item, "item", (index) => `cells[at + ${itemAt + index}]`)] : []),
  ];
  return `
    let at = ${-stride};
    ${container.loop}
      at = (at + ${stride}) | 0;
      ${tests.includes(undefined) ? "" : `try { if (at < cells.length && ${tests.join(" && ")}) continue; } catch {}`}
      ${statements}
    }`;
}
