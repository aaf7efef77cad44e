import { decorate, Entity, Synced, Synchronized, SyncUnit, World } from "tickwire";
import { record, VirtualClock } from "tickwire/testing";
import { describe, expect, test, vi } from "vitest";
import { copyOf, withClient } from "./support/setup.js";

async function withCounter(classDecorator = Synchronized(), options = {}, tickRate = 30) {
  class Counter extends Entity {
    value = 0;
    other = 0;
  }
  decorate(Counter, { value: Synced(0, options), other: Synced(1) }, classDecorator);
  const setup = await withClient({ types: { Counter }, tickRate });
  const { game, world, replica, client } = setup;
  const entity = world.spawn(Counter);
  game.step();
  const updates = record(replica.of(Counter).updated$);
  /** Changes the value on every tick, and gives the gaps between the ticks on which it arrived. */
  const gaps = (ticks = 100) => {
    for (let i = 0; i < ticks; i++) game.step((entity.value++, 1));
    const arrivals = updates.take().flatMap(({ changes, tick }) => ("value" in changes ? [tick] : []));
    return [...new Set(arrivals.slice(1).map((tick, index) => tick - arrivals[index]))];
  };
  const changes = () => (game.step(), updates.take().map((update) => update.changes));
  return { ...setup, entity, copy: copyOf(client, entity), gaps, changes };
}

test.for<[string, any, number]>([
  ["every tick", Synchronized(), 1],
  ["10 ticks", Synchronized(10), 10],
  ["10 Hz", Synchronized(10, SyncUnit.Hz), 3],
  ["7 Hz, rounded up", Synchronized({ frequency: 7, unit: SyncUnit.Hz }), 5],
  ["0.1 seconds", Synchronized(0.1, SyncUnit.Seconds), 3],
  ["100 Hz, which is above the tick rate", Synchronized(100, SyncUnit.Hz), 1],
])("a class syncs at %s, and its last value arrives", async ([, decorator, period]) => {
  const { game, entity, copy, gaps } = await withCounter(decorator);
  expect(gaps()).toEqual([period]);
  game.step(period);
  expect(copy.value).toBe(entity.value);
});

test("a field's frequency holds back only that field, and not its first change after a rest", async () => {
  const { game, entity, copy, gaps, changes } = await withCounter(Synchronized(), { frequency: 5 });
  expect(gaps(98)).toEqual([5]);
  entity.other = 1;
  expect(changes()).toEqual([{ other: 1 }]);
  game.step(12);
  expect(copy.value).toBe(98);
  entity.value = 0;
  game.step();
  expect(copy.value).toBe(0);
});

test("a late joiner gets what was last sent, and then keeps in step", async () => {
  const { game, entity } = await withCounter(Synchronized(20));
  entity.value = 5;
  const late = copyOf(await game.join(), entity);
  expect(late.value).toBe(0);
  game.step(20);
  expect(late.value).toBe(5);
});

test("no rate holds back a spawn, a despawn or the last changes", async () => {
  const { game, world, replica, entity, copy } = await withCounter(Synchronized(1000));
  entity.value = 3;
  world.despawn(entity);
  game.step();
  expect([copy.value, replica.of(Entity).size]).toEqual([3, 0]);
});

test("syncAlways reports on each of its entity's syncs", async () => {
  const { changes } = await withCounter(Synchronized(2), { syncAlways: true });
  expect([changes(), changes(), changes(), changes()].flat()).toEqual([{ value: 0 }, { value: 0 }]);
});

test("oneTime is the same for early and late observers, until a forced sync", async () => {
  const { game, world, entity, copy, changes } = await withCounter(Synchronized(), { oneTime: true });
  entity.value = 9;
  world.sync(entity);
  const late = copyOf(await game.join(), entity);
  expect([copy.value, late.value]).toEqual([0, 0]);
  world.sync(entity, { force: true });
  expect(changes()).toEqual([{ value: 9, other: 0 }]);
  expect(late.value).toBe(9);
});

test("sync sends pending changes now, and force repairs a stray write", async () => {
  const { world, entity, copy, changes } = await withCounter(Synchronized(1000));
  entity.value = 1;
  copy.other = 77;
  world.sync(entity);
  expect(changes()).toEqual([{ value: 1 }]);
  world.sync(entity, { force: true });
  changes();
  expect(copy.other).toBe(0);
});

test("one entity's rate can be overridden, and its updates paused", async () => {
  const { entity, copy, gaps, changes } = await withCounter(Synchronized(2));
  entity.net.setRate(5, SyncUnit.Hz);
  expect(gaps()).toEqual([6]);
  entity.net.setRate(1);
  entity.net.pause();
  const { value } = copy;
  gaps();
  expect(copy.value).toBe(value);
  entity.net.resume();
  expect(changes()).toEqual([{ value: 200 }]);
  entity.net.setRate();
  expect(gaps()).toEqual([2]);
});

describe("manual", () => {
  test("on a class waits for markDirty, of the entity or of one field", async () => {
    const { entity, changes } = await withCounter(Synchronized({ manual: true }));
    Object.assign(entity, { value: 1, other: 2 });
    expect(changes()).toEqual([]);
    entity.net.markDirty("other");
    expect(changes()).toEqual([{ other: 2 }]);
    entity.net.markDirty();
    expect(changes()).toEqual([{ value: 1 }]);
    expect(() => entity.net.markDirty("typo")).toThrow("Counter.typo is not a replicated field");
  });

  test.for([
    [undefined, "other"],
    ["other", undefined],
  ])("keeps a mark of %s and then of %s through a pause", async (names) => {
    const { entity, changes } = await withCounter(Synchronized({ manual: true, frequency: 1 }));
    Object.assign(entity, { value: 1, other: 2 });
    entity.net.pause();
    for (const name of names) entity.net.markDirty(name);
    expect([changes(), changes()]).toEqual([[], []]);
    entity.net.resume();
    expect(changes()).toEqual([{ value: 1, other: 2 }]);
    Object.assign(entity, { value: 3, other: 4 });
    expect(changes()).toEqual([]);
  });

  test("on a member keeps its mark until its rate lets it go", async () => {
    const { game, entity, copy, changes } = await withCounter(Synchronized(), { manual: true, frequency: 4 });
    Object.assign(entity, { value: 1, other: 2 });
    entity.net.markDirty();
    expect(changes()).toEqual([{ other: 2 }]);
    game.step(3);
    expect(copy.value).toBe(1);
  });
});

describe("start", () => {
  @Synchronized
  class Faulty extends Entity {
    fixedUpdate() {
      throw new Error(`broke at ${this.net.tick}`);
    }
  }

  test("does not drift when timers are late", () => {
    const clock = new VirtualClock();
    const world = new World({
      types: {},
      tickRate: 50,
      clock: { now: () => clock.now(), after: (ms, run) => clock.after(ms + 7, run) },
    });
    world.start();
    clock.advance(10_010);
    world.stop();
    clock.advance(1000);
    expect(world.tick).toBe(500);
  });

  test("logs each cause once, and keeps running", () => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    const clock = new VirtualClock();
    const world = new World({ types: { Faulty }, clock });
    world.spawn(Faulty);
    world.start();
    clock.advance(1001);
    expect([world.tick, logged.mock.calls.length]).toEqual([30, 1]);
    logged.mockRestore();
  });
});
