/** One element of a collection. An array's have no key, and a set's no item. */
export type Entry = readonly [key: unknown, item: unknown];

/** What differs among the language's collections. Everything else is in ListType. */
export interface Container<C = unknown> {
  /** Completes "must be …". */
  readonly expected: string;
  /** Source text: the head of a loop over `list` that binds `key` and `item`, and its `{`. */
  readonly loop: string;
  /** Source text: as `loop`, but it binds only `item`, to a few that lie apart in memory. */
  readonly sample: string;
  readonly sizeName: "length" | "size";
  readonly accepts: (value: unknown) => boolean;
  entries(list: C): Entry[];
  /** Makes the list, or a new one, hold exactly these entries. */
  fill(list: C | undefined, entries: readonly Entry[]): C;
  /** Whether the object is an item more than once. */
  repeats?(this: void, list: C, item: object): boolean;
  /** An item where it stands. */
  get(list: C, index: number, key: unknown): unknown;
  /** Replaces an item, or adds an element at the end. */
  set(this: void, list: C, index: number, key: unknown, item: unknown): void;
  /** Takes out the elements from `from` up to `to`. A list of fixed size cannot. */
  remove?(list: C, from: number, to: number, keyAt: (index: number) => unknown): void;
}

type Indexed = { [index: number]: unknown; readonly length: number };

const indexed = {
  loop: "for (let i = 0; i < list.length; i++) { const key = undefined, item = list[i];",
  sample: "for (let i = Math.min(list.length, 32) - 1; i >= 0; i -= 2) { const item = list[i];",
  sizeName: "length" as const,
  entries(list: Indexed): Entry[] {
    const entries: Entry[] = [];
    for (let i = 0; i < list.length; i++) entries.push([undefined, list[i]]);
    return entries;
  },
  get: (list: Indexed, index: number): unknown => list[index],
  set(list: Indexed, index: number, _key: unknown, item: unknown): void {
    list[index] = item;
  },
};

function copyItems<C extends Indexed>(list: C, entries: readonly Entry[]): C {
  for (let i = 0; i < entries.length; i++) list[i] = entries[i][1];
  return list;
}

export const arrays: Container<unknown[]> = /* @__PURE__ */ Object.assign({}, indexed, {
  expected: "an Array",
  accepts: Array.isArray,
  // Not `splice`, which would run a subclass's constructor.
  remove(list: unknown[], from: number, to: number): void {
    for (let i = to; i < list.length; i++) list[i - to + from] = list[i];
    list.length -= to - from;
  },
  repeats: (list: unknown[], item: object) => list.includes(item, list.indexOf(item) + 1),
  fill(list: unknown[] = [], entries: readonly Entry[]) {
    if (list.length > entries.length) list.length = entries.length;
    return copyItems(list, entries);
  },
});

export function typedArrays(Class: new (length: number) => Indexed): Container<Indexed> {
  return {
    ...indexed,
    expected: `a ${Class.name}`,
    // By tag, as a test runner's sandbox has typed array classes of its own.
    accepts: (value) => ArrayBuffer.isView(value) && Reflect.get(value, Symbol.toStringTag) === Class.name,
    fill: (list, entries) => copyItems(list?.length === entries.length ? list : new Class(entries.length), entries),
  };
}

const FIRST_VALUE = "{ const item = list.values().next().value;";

function removeKeys(
  list: Map<unknown, unknown> | Set<unknown>,
  from: number,
  to: number,
  keyAt: (index: number) => unknown,
): void {
  for (let index = from; index < to; index++) list.delete(keyAt(index));
}

export const maps: Container<Map<unknown, unknown>> = {
  expected: "a Map",
  // Entries would be an allocation each.
  loop: "const items = list.values(); for (const key of list.keys()) { const item = items.next().value;",
  sample: FIRST_VALUE,
  accepts: (value) => value instanceof Map,
  sizeName: "size",
  entries: (list) => [...list],
  fill(list = new Map(), entries) {
    list.clear();
    for (const [key, item] of entries) list.set(key, item);
    return list;
  },
  repeats(list, item) {
    let places = 0;
    for (const other of list.values()) if (other === item) places++;
    return places > 1;
  },
  get: (list, _index, key) => list.get(key),
  set: (list, _index, key, item) => list.set(key, item),
  remove: removeKeys,
};

export const sets: Container<Set<unknown>> = {
  expected: "a Set",
  loop: "for (const key of list) { const item = undefined;",
  sample: FIRST_VALUE,
  accepts: (value) => value instanceof Set,
  sizeName: "size",
  entries: (list) => Array.from(list, (key) => [key, undefined]),
  fill(list = new Set(), entries) {
    list.clear();
    for (const [key] of entries) list.add(key);
    return list;
  },
  get: () => undefined,
  set: (list, _index, key) => list.add(key),
  remove: removeKeys,
};
