import { Entity, Networked, Synchronized, t } from "tickwire";
import { record, seededRandom } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { below, dump, randomKind } from "./support/random-data.js";
import { copyOf, withClient, withField } from "./support/setup.js";

class Item {
  id = 0;
  count = 0;
}
const item = t.struct({ id: t.uint16(), count: t.uint8() }, Item);
const itemsUpTo = (length) => Array.from({ length }, (_, id) => ({ id, count: 9 }));

test("every pair of array operations in one tick leaves the arrays equal", async () => {
  const operations = [
    (list) => list.push(60),
    (list) => list.pop(),
    (list) => list.shift(),
    (list) => list.unshift(5, 6),
    (list) => list.sort((a, b) => a - b),
    (list) => list.reverse(),
    (list) => list.splice(1, 2, 7),
    (list) => list.fill(1, 1, 3),
    (list) => list.copyWithin(0, 2),
    (list) => (list[0] = 99),
    (list) => (list.length = 0),
  ];
  const { entity, copy, sync } = await withField(t.array(t.uint8()), () => []);
  const { value } = copy;
  for (const first of operations) {
    for (const second of operations) {
      entity.value = [50, 10, 40, 20, 30];
      sync();
      first(entity.value);
      second(entity.value);
      sync();
      expect(value).toEqual(entity.value);
    }
  }
});

describe("one edit of 1,000 elements costs a few bytes", () => {
  const random = seededRandom(3);
  const listEdits = {
    edit: (list, make) => (list[500] = make()),
    push: (list, make) => list.push(make()),
    shift: (list) => list.shift(),
    removal: (list) => list.splice(700, 1),
    "shift and push": (list, make) => list.push(make()) && list.shift(),
    "two removals": (list) => list.splice(900, 1) && list.splice(20, 1),
    move: (list) => list.unshift(list.pop()),
  };

  test.for<[string, any, () => unknown]>([
    ["structs", t.array(item), () => ({ id: Math.floor(random() * 60_000), count: 1 })],
    ["structs with a capacity", t.array(item, 1100), () => ({ id: Math.floor(random() * 60_000), count: 1 })],
    ["numbers with many repeats", t.array(t.int(0, 3)), () => Math.floor(random() * 4)],
    ["strings", t.array(t.string()), () => random().toString(36).slice(2, 6)],
  ])("in an array of %s", async ([, type, make]) => {
    const { entity, copy, sync } = await withField(type, () => Array.from({ length: 1000 }, make));
    for (const [name, edit] of Object.entries(listEdits)) {
      edit(entity.value, make);
      expect(sync(), name).toBeLessThan(25);
      expect(copy.value).toEqual(entity.value);
    }
  });

  test("in a map, whose order replicates too", async () => {
    const { entity, copy, sync } = await withField(
      t.map(t.string(), item),
      () => new Map(itemsUpTo(1000).map((it) => [`k${it.id}`, it])),
    );
    const map = entity.value;
    const toEnd = (key, value = map.get(key)) => map.delete(key) && map.set(key, value);
    for (const edit of [
      () => map.get("k5").count--,
      () => map.delete("k600"),
      () => map.set("new", new Item()),
      () => toEnd("k3"),
    ]) {
      edit();
      expect(sync()).toBeLessThan(20);
      expect([...copy.value]).toEqual([...map]);
    }
  });

  test("in a set, a tile map and a nested list", async () => {
    const type = t.struct({
      set: t.set(t.uint16()),
      tiles: t.typedArray(Uint8Array),
      grid: t.array(t.array(t.uint8())),
    });
    const { entity, copy, sync } = await withField(type, () => ({
      set: new Set(Array(1000).keys()),
      tiles: new Uint8Array(65_536),
      grid: Array.from({ length: 30 }, () => Array(30).fill(0)),
    }));
    const { set, tiles, grid } = entity.value;
    for (const edit of [
      () => set.delete(400),
      () => set.add(4000),
      () => (tiles[9] = tiles[60_000] = 3),
      () => (grid[7][7] = 1),
    ]) {
      edit();
      expect(sync()).toBeLessThan(20);
    }
    expect(copy.value).toEqual(entity.value);
  });
});

describe("on a replica", () => {
  test("objects move with their items, and new ones have the struct's class", async () => {
    const { entity, copy, sync } = await withField(t.array(item), () => []);
    entity.value.push(...itemsUpTo(5));
    sync();
    const before = [...copy.value];
    entity.value.shift();
    entity.value[0].count--;
    sync();
    entity.value.reverse();
    sync();
    expect(copy.value.map((it) => before.indexOf(it))).toEqual([4, 3, 2, 1]);
    expect(copy.value[3]).toEqual(Object.assign(new Item(), { id: 1, count: 8 }));
    expect(copy.value[0]).toBeInstanceOf(Item);
  });

  test.for([
    (list) => list.reverse(),
    (list) => (list[4].count = 0),
    (list) => list.push("junk"),
    (list) => (list.length = 1),
    (list) => (list[3] = null),
    (list) => (list[1] = list[0]),
  ])("stray edit %# lasts only until the field next arrives", async (stray) => {
    const { entity, copy, sync } = await withField(t.array(item), () => itemsUpTo(5));
    stray(copy.value);
    entity.value[2].count++;
    sync();
    expect(copy.value).toEqual(entity.value);
  });

  test.for<[string, any, (items) => unknown, (list) => unknown]>([
    ["array", t.array(item), (items) => items, (list) => (list[1] = list[0])],
    ["map", t.map(t.uint8(), item), (items) => new Map(items.entries()), (map) => map.set(1, map.get(0))],
  ])("an object that a stray write put into two places of one %s is parted", async ([, type, make, stray]) => {
    const { entity, copy, sync } = await withField(type, () => make([new Item(), new Item()]));
    stray(copy.value);
    [...entity.value.values()][0].count++;
    sync();
    expect(copy.value).toEqual(entity.value);
  });

  test("random stray edits of random types last only until the field next arrives", async () => {
    for (let seed = 1; seed <= 150; seed++) {
      const random = seededRandom(seed);
      const kind = randomKind(random, 3);
      const { world, entity, copy, sync, errors } = await withField(kind.type, () => kind.make(seededRandom(seed)));
      for (let round = 0; round < 20; round++) {
        for (const holder of [entity, copy])
          for (let edits = below(random, 3); edits > 0; edits--) holder.value = kind.edit(random, holder.value);
        world.sync(entity, { force: true });
        sync();
        expect([dump(copy.value), errors.values], `seed ${seed}`).toEqual([dump(entity.value), []]);
      }
    }
  });

  test("objects stay with their items when a few of many are edited, swapped, removed or added", async () => {
    const { entity, copy, sync } = await withField(t.array(item), () => itemsUpTo(100));
    const before = [...copy.value];
    for (const edit of [
      (list) => [3, 50, 97].forEach((index) => list[index].count--),
      (list) => ([list[10], list[80]] = [list[80], list[10]]),
      (list) => list.splice(70, 2) && list.splice(5, 1) && list[30].count-- && list.push({ id: 100, count: 1 }),
    ]) {
      edit(entity.value);
      sync();
      expect(copy.value).toEqual(entity.value);
      expect(copy.value.filter((it) => it !== before[it.id]).map(({ id }) => id)).toEqual(
        entity.value.at(-1).id === 100 ? [100] : [],
      );
    }
  });

  test("a subclass of Array stays one, and its constructor is not run to remove from it", async () => {
    class Bag extends Array {
      constructor(items) {
        super();
        this.push(...items);
      }
    }
    const { entity, copy, sync } = await withField(t.array(t.uint8()), () => new Bag([1, 2, 3]));
    entity.value.shift();
    sync();
    expect(copy.value).toStrictEqual(new Bag([2, 3]));
  });

  test("a list keeps its elements when an item cannot be decoded", async () => {
    const decode = (wire) => (wire === 9 ? JSON.parse("!") : wire);
    const picky = t.custom({ name: "picky", wire: t.uint8(), encode: (value: number) => value, decode });
    const { replica, entity, copy, sync } = await withField(t.array(picky), () => [1, 2, 3]);
    const errors = record(replica.errors$);
    entity.value = [2, 3, 4, 9];
    sync();
    expect([copy.value, errors.values.length]).toEqual([[1, 2, 3], 1]);
  });

  test("a stray write is undone however many single edits came before it", async () => {
    const { entity, copy, sync } = await withField(
      t.map(t.string(), t.uint8()),
      () =>
        new Map([
          ["a", 1],
          ["b", 1],
        ]),
    );
    for (const stray of [
      () => {},
      () => {},
      () => copy.value.set("b", 7),
      () => copy.value.delete("b") && copy.value.set("c", 1),
    ]) {
      stray();
      entity.value.set("a", entity.value.get("a") + 1);
      sync();
      expect([...copy.value]).toEqual([...entity.value]);
    }
  });
});

test("an edit of one element leaves alone every other holder of the same contents", async () => {
  const { game, world, client, Holder, entity, sync } = await withField(t.array(item), () => itemsUpTo(3));
  const counts = (list) => list.map(({ count }) => count);
  const twin = world.spawn(Holder);
  sync();
  for (const index of [0, 1]) {
    entity.value[index].count--;
    sync();
  }
  const later = world.spawn(Holder);
  const joined = await game.join();
  entity.value[2].count--;
  twin.value[0].count = later.value[0].count = 8;
  sync();
  for (const viewer of [client, joined])
    expect([entity, twin, later].map((it) => counts(copyOf(viewer, it).value))).toEqual([
      [8, 8, 8],
      [8, 9, 9],
      [8, 9, 9],
    ]);
});

test("an item that is no object is an error, though it has the struct's members", async () => {
  const { entity, errors, sync } = await withField(t.array(t.struct({ length: t.uint8() })), () => [{ length: 3 }]);
  entity.value[0] = "abc";
  sync();
  expect(errors.values).toEqual([expect.stringContaining('value[0] is "abc", but must be an object with length')]);
});

test.for([true, false])(
  "a replica calls no setter of a member that did not change (in a list: %s)",
  async (isListed) => {
    class Skill {
      xp = 0;
      #level = 1;
      get level() {
        return this.#level;
      }
      set level(level) {
        this.#level = level;
        this.xp = 0;
      }
    }
    const skill = t.struct({ xp: t.uint8(), level: t.uint8() }, Skill);
    const { entity, copy, sync } = await withField(isListed ? t.array(skill) : skill, () =>
      isListed ? [new Skill()] : new Skill(),
    );
    [entity.value].flat()[0].xp = 5;
    sync();
    expect([copy.value].flat()[0].xp).toBe(5);
  },
);

test("a getter that gives a collection is read once in a tick", async () => {
  @Synchronized
  class Log extends Entity {
    queue: number[] = [];
    @Networked(t.array(t.uint8())) get hits() {
      return this.queue.splice(0);
    }
  }
  const { game, world, client } = await withClient({ types: { Log } });
  const log = world.spawn(Log);
  game.step();
  log.queue.push(1, 2);
  game.step();
  expect(copyOf(client, log).hits).toEqual([1, 2]);
});

test("an object that a field and a list share is current everywhere", async () => {
  @Synchronized
  class Hero extends Entity {
    @Networked(t.optional(item)) hand: Item | undefined = undefined;
    @Networked(t.array(item)) bag: Item[] = [];
  }
  const { game, world, client } = await withClient({ types: { Hero } });
  const sword = new Item();
  const hero = world.spawn(Hero, { hand: sword, bag: [sword] });
  game.step();
  sword.count = 1;
  game.step();
  expect(copyOf(client, hero).hand!.count).toBe(1);
  hero.hand = undefined;
  sword.count = 2;
  for (const joined of [client, await game.join()])
    expect(copyOf(joined, hero)).toMatchObject({ hand: undefined, bag: [{ count: 2 }] });
});

describe("streams", () => {
  test("give copies that later frames leave alone", async () => {
    const { replica, entity, copy, sync } = await withField(t.array(item), () => itemsUpTo(1));
    const updates = record(replica.updated$, ({ changes, previous }: any) => [previous.value, changes.value]);
    const watched = record(replica.watch(copy, "value"));
    for (let i = 0; i < 2; i++) {
      entity.value[0].count--;
      sync();
    }
    expect(updates.values.map((pair) => pair.map(([{ count }]) => count))).toEqual([
      [9, 8],
      [8, 7],
    ]);
    expect(watched.values.map(([{ count }]: any) => count)).toEqual([9, 8, 7]);
  });

  test.for(["world", "replica"])(
    "of the %s say what an element was, to one who subscribes after some edits",
    async (name) => {
      const setup = await withField(t.array(item), () => itemsUpTo(2));
      const { entity, sync } = setup;
      const edit = (index) => entity.value[index].count-- && sync();
      [0, 0].forEach(edit);
      const counts = ({ value }) => value.map(({ count }) => count).join();
      const updates = record(setup[name].updated$, ({ previous, changes }: any) => [previous, changes].map(counts));
      [1, 0].forEach(edit);
      expect(updates.values).toEqual([
        ["7,9", "7,8"],
        ["7,8", "6,8"],
      ]);
    },
  );

  test("say what was added, removed and changed in an array", async () => {
    const { replica, entity, copy, sync } = await withField(t.array(item), () => itemsUpTo(4));
    const changes = record<any>(replica.watchItems(copy, "value"));
    expect(changes.take()[0].added).toHaveLength(4);
    entity.value.shift();
    entity.value[1].count = 1;
    entity.value.push({ id: 7, count: 7 });
    sync();
    expect(changes.take()).toEqual([
      {
        added: [{ key: 3, value: { id: 7, count: 7 } }],
        removed: [{ key: 0, value: { id: 0, count: 9 } }],
        changed: [{ key: 1, value: { id: 2, count: 1 }, previous: { id: 2, count: 9 } }],
        reordered: false,
      },
    ]);
    entity.value.reverse();
    sync();
    expect(changes.take()).toEqual([{ added: [], removed: [], changed: [], reordered: true }]);
  });

  test("and in a map, on the world too", async () => {
    const { world, entity, sync } = await withField(
      t.map(t.string(), t.uint8()),
      () =>
        new Map([
          ["a", 1],
          ["b", 2],
        ]),
    );
    const changes = record<any>(world.watchItems(entity, "value"));
    entity.value.set("b", 3).set("c", 4).delete("a");
    sync();
    expect(changes.values[1]).toMatchObject({
      added: [{ key: "c", value: 4 }],
      removed: [{ key: "a", value: 1 }],
      changed: [{ key: "b", value: 3, previous: 2 }],
    });
  });
});

test("constants that a struct's class or an accessor starts with are never patched", async () => {
  const [white, origin] = [
    { r: 1, g: 1, b: 1, a: 1 },
    { x: 0, y: 0 },
  ];
  class Item {
    tint = white;
  }
  @Synchronized
  class Hero extends Entity {
    @Networked(t.array(t.struct({ tint: t.color() }, Item))) bag: Item[] = [];
    #home = origin;
    @Networked(t.vec2()) get home() {
      return this.#home;
    }
    set home(value) {
      this.#home = value;
    }
  }
  const { game, world, replica } = await withClient({ types: { Hero } });
  record(world.updated$);
  const heroes = [1, 2].map((x) => world.spawn(Hero, { home: { x, y: 0 } }));
  game.step();
  heroes[0].bag.push(...[0, 0.5].map((r) => ({ tint: { ...white, r } })));
  game.step();
  const copies = [...replica.of(Hero)];
  expect([copies.map(({ home }) => home.x), copies[0].bag.map(({ tint }) => tint.r)]).toEqual([
    [1, 2],
    [0, 0.5],
  ]);
  expect([white.r, origin.x]).toEqual([1, 0]);
});
