import { t } from "tickwire";

export type Random = () => number;

export const below = (random: Random, count: number) => Math.floor(random() * count);
export const pick = <T>(random: Random, items: readonly T[]) => items[below(random, items.length)];

/** A field type, with ways to make and to edit its values. Every value survives the wire exactly. */
export interface Kind {
  type: any;
  make(random: Random): any;
  /** Returns the value, edited in place or replaced. */
  edit(random: Random, value): any;
}

const leaf = (type, make: Kind["make"]): Kind => ({ type, make, edit: make });
const among = (type, values: unknown[]) => leaf(type, (random) => pick(random, values));

const KEYS = [
  leaf(t.int(-3, 40), (random) => below(random, 44) - 3),
  among(t.string(), ["", "a", "b", "Привет", "🎲", "\uFEFFx", "__proto__", "long ".repeat(20)]),
  among(t.enum(["n", "e", "s", "w", 7]), ["n", "e", "s", "w", 7]),
];

const LEAVES = [
  ...KEYS,
  among(t.bool(), [true, false]),
  among(t.int32(), [0, 1, -1, 200, -(2 ** 31), 2 ** 31 - 1, 131_072]),
  among(t.uint32(), [0, 255, 2 ** 31, 2 ** 32 - 1]),
  among(t.float64(), [0, 0.1, -5, 1_798_848_000_000, 1e300, 5e-324]),
  among(t.float32(), [0, 0.5, -1024.25, 2 ** 100]),
  leaf(t.float(-10, 10, 0.25), (random) => (below(random, 81) - 40) / 4),
  among(t.int64(), [0n, -1n, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 32n]),
];

function structOf(members: Kind[]): Kind {
  const names = members.map((_, index) => `m${index}`);
  const make = (random) => Object.fromEntries(names.map((name, index) => [name, members[index].make(random)]));
  return {
    type: t.struct(Object.fromEntries(names.map((name, index) => [name, members[index].type]))),
    make,
    edit(random, value) {
      if (random() < 0.1) return make(random);
      const index = below(random, members.length);
      value[names[index]] = members[index].edit(random, value[names[index]]);
      return value;
    },
  };
}

function arrayOf(item: Kind, capacity?: number): Kind {
  const make = (random) => Array.from({ length: below(random, 7) }, () => item.make(random));
  return {
    type: t.array(item.type, capacity),
    make,
    edit(random, list) {
      const at = () => below(random, list.length);
      const edits = [
        () => list.push(item.make(random)),
        () => list.push(...make(random)),
        () => list.unshift(item.make(random)),
        () => list.pop(),
        () => list.shift(),
        () => list.reverse(),
        () => list.sort(() => random() - 0.5),
        () => list.splice(at(), below(random, 3), ...make(random).slice(0, 2)),
        () => list.splice(at(), 0, ...list.splice(at(), 2)),
        () => list.copyWithin(at(), at()),
        () => random() < 0.3 && (list.length = 0),
        () => random() < 0.3 && (list = make(random)),
        ...Array(4).fill(() => {
          const index = at();
          if (list.length > 0) list[index] = item.edit(random, list[index]);
        }),
      ];
      pick(random, edits)();
      list.length = Math.min(list.length, capacity ?? 30);
      return list;
    },
  };
}

function mapOf(key: Kind, item: Kind): Kind {
  return {
    type: t.map(key.type, item.type),
    make: (random) => new Map(Array.from({ length: below(random, 5) }, () => [key.make(random), item.make(random)])),
    edit(random, map) {
      const chosen = key.make(random);
      const roll = random();
      if (roll < 0.05) map.clear();
      else if (roll < 0.1) return new Map([...map].reverse());
      else if (roll < 0.4) map.delete(chosen);
      if (roll > 0.3) map.set(chosen, map.has(chosen) ? item.edit(random, map.get(chosen)) : item.make(random));
      return map;
    },
  };
}

function setOf(key: Kind): Kind {
  return {
    type: t.set(key.type),
    make: (random) => new Set(Array.from({ length: below(random, 5) }, () => key.make(random))),
    edit(random, set) {
      const chosen = key.make(random);
      if (random() < 0.5) set.delete(chosen);
      return random() < 0.6 ? set.add(chosen) : set;
    },
  };
}

function optionalOf(inner: Kind): Kind {
  const make = (random) => (random() < 0.3 ? pick(random, [undefined, null]) : inner.make(random));
  const edit = (random, value) =>
    value === undefined || value === null || random() < 0.3 ? make(random) : inner.edit(random, value);
  return { type: t.optional(inner.type), make, edit };
}

const makeTiles = (random) => Uint16Array.from({ length: pick(random, [0, 9, 40]) }, () => below(random, 3) * 999);
const TILES: Kind = {
  type: t.typedArray(Uint16Array),
  make: makeTiles,
  edit: (random, tiles) =>
    random() < 0.2 ? makeTiles(random) : tiles.fill(below(random, 3), below(random, 40), below(random, 40)),
};

export function randomKind(random: Random, depth: number): Kind {
  if (depth === 0) return pick(random, LEAVES);
  const inner = () => randomKind(random, below(random, depth));
  return pick(random, [
    () => structOf(Array.from({ length: 1 + below(random, 3) }, inner)),
    () => arrayOf(inner()),
    () => arrayOf(inner(), 8),
    () => mapOf(pick(random, KEYS), inner()),
    () => setOf(pick(random, KEYS)),
    () => optionalOf(inner()),
    () => TILES,
  ])();
}

/** A value as text that shows order and class too. An entity stands as its id. */
export function dump(value: unknown) {
  return JSON.stringify([value], (_key, it) => {
    if (it === undefined || typeof it === "bigint") return `<${it}>`;
    if (it?.net) return `#${it.net.id}`;
    return it instanceof Map || it instanceof Set || ArrayBuffer.isView(it)
      ? [it.constructor.name, ...(it as Set<unknown>)]
      : it;
  });
}
