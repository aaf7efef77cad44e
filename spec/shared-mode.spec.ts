import { type Caller, Entity, Networked, ownerAuthority, Refusal, Rpc, Synced, Synchronized, t } from "tickwire";
import { record } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { copyOf, logOf, withClient } from "./support/setup.js";

let heard: string[] = [];

@Synchronized({ authority: ownerAuthority, takeover: "anyone" })
class Toy extends Entity {
  @Synced(0) name = "toy";
  @Synced(1) x = 0;
  @Networked(t.array(t.uint8())) list: number[] = [];
  @Networked(t.ref(() => Entity)) friend: Entity | undefined = undefined;
  speed = 0;
  fixedUpdate() {
    this.x += this.speed;
  }
  @Rpc({ from: "anyone", returns: t.string() }) async poke(caller?: Caller) {
    return `${caller?.id} poked on ${(this.net.world as any).peerId}`;
  }
  @Rpc({ to: "observers" }) squeak() {
    heard.push(`${(this.net.world as any).peerId} at ${this.x}`);
  }
}
@Synchronized
class Rock extends Entity {
  @Networked(t.uint8()) size = 1;
}

async function withToy(options = {}) {
  const { game, world, client: ada } = await withClient({ types: { Toy, Rock }, latency: 0.1, ...options });
  const bo = await game.join();
  const errors = record(ada.replica.errors$, ({ message }) => message);
  const own = ada.replica.spawn(Toy, { x: 1 });
  await game.settle();
  return { game, world, ada, bo, own, errors, real: world.find(own.net.id) as Toy, other: copyOf(bo, own) };
}

test("a client spawns, writes and despawns, and the world relays", async () => {
  const { game, world, ada, bo, own, real, other } = await withToy();
  const logs = [ada.replica, world, bo.replica].map((side) => logOf(side));
  own.list.push(7);
  await game.settle();
  own.x = 2;
  own.net.despawn();
  expect([own, real, other].map(({ net }) => net.isSpawned)).toEqual([false, true, true]);
  await game.settle();
  for (const { lines } of logs)
    expect(lines).toEqual(["spawned toy", 'updated toy {"list":[7]}', 'updated toy {"x":2}', "despawned toy"]);
});

test("fixedUpdate runs on the owner, or on the world while there is none", async () => {
  const { game, own, real, other } = await withToy();
  real.speed = other.speed = 1000;
  own.speed = 1;
  game.step(30);
  expect(own.x).toBeCloseTo(31, -1);
  expect([own, real, other].map(({ net }) => net.hasStateAuthority)).toEqual([true, false, false]);
  await game.until(own.net.releaseOwnership());
  await game.settle();
  expect([own.x > 1000, real.net.hasStateAuthority]).toEqual([true, true]);
});

test("one edit of a long list goes up as a few bytes", async () => {
  const { game, own, real, ada } = await withToy();
  own.list = Array.from({ length: 1000 }, (_, index) => index % 251);
  await game.settle();
  const { channel } = (ada.replica as any).core.connection;
  const before = channel.bytesSent;
  own.list.shift();
  ada.replica.sync(own);
  expect(channel.bytesSent - before).toBeLessThan(12);
  await game.settle();
  expect(real.list).toEqual(own.list);
});

describe("the world corrects", () => {
  const validate = ({ action, changes, entity }) => {
    if (changes.name === "rude") throw new Refusal("Be nice");
    return action === "despawn" ? entity.x !== 13 : !(changes.x > 100);
  };

  test("a write that validate refuses", async () => {
    const { game, own, other, errors } = await withToy({ validate });
    own.x = 500;
    await game.settle();
    expect([own.x, other.x, errors.take()]).toEqual([1, 1, [expect.stringContaining("refused a write to x")]]);
    own.x = 500;
    await game.settle();
    own.x = 50;
    await game.settle();
    expect([own.x, other.x]).toEqual([50, 50]);
  });

  test("a write of NaN", async () => {
    const { game, own, real, errors } = await withToy();
    own.x = NaN;
    await game.settle();
    expect([own.x, real.x, errors.values]).toEqual([1, 1, [expect.stringContaining("NaN or an infinity")]]);
  });

  test("a spawn that it refuses, or that is over the quota", async () => {
    const { game, world, ada, errors } = await withToy({ validate, limits: { maxEntities: 2 } });
    const toys = ["rude", "fine", "one too many"].map((name) => ada.replica.spawn(Toy, { name }));
    await game.settle();
    expect(toys.map(({ net }) => net.isSpawned)).toEqual([false, true, false]);
    expect(errors.values).toEqual([expect.stringContaining("Be nice"), expect.stringContaining("maxEntities (2)")]);
    expect(world.of(Toy).size).toBe(2);
  });

  test("a despawn that it refuses", async () => {
    const { game, ada, own, errors } = await withToy({ validate });
    own.x = 13;
    own.net.despawn();
    await game.settle();
    expect([copyOf(ada, own).x, copyOf(ada, own).net.hasStateAuthority, errors.values.length]).toEqual([13, true, 1]);
  });

  test("by its own write, which wins over one in flight, and leaves other fields to the owner", async () => {
    const { game, own, real, other } = await withToy();
    Object.assign(own, { x: 2, name: "renamed" });
    game.step();
    real.x = 99;
    await game.settle();
    expect([own, other].map(({ x, name }) => [x, name])).toEqual([
      [99, "renamed"],
      [99, "renamed"],
    ]);
  });
});

test("a former owner's write in flight is dropped, and all converge", async () => {
  const { game, bo, own, real, other, errors } = await withToy({ latency: 0.3 });
  own.x = 77;
  game.step();
  await real.net.transferOwnership(bo.peer.id);
  await game.settle();
  expect([own.x, real.x, other.x, errors.values]).toEqual([1, 1, 1, []]);
  other.x = 5;
  await game.settle();
  expect(own.x).toBe(5);
});

test("a new owner does not clear a reference to what it cannot see", async () => {
  const { game, world, bo, real, other } = await withToy();
  const rock = world.spawn(Rock);
  bo.peer.hide(rock);
  real.friend = rock;
  await game.until(other.net.requestOwnership());
  await game.settle();
  expect([real.friend, other.friend]).toEqual([rock, undefined]);
  bo.peer.show(rock);
  await game.settle();
  expect(other.friend).toBe(copyOf(bo, rock));
});

test("calls go to the owner as the authority, and from it to the observers", async () => {
  const { game, own, real, other } = await withToy();
  expect(await game.until(Promise.all([other.poke(), real.poke(), own.poke()]))).toEqual([
    "2 poked on 1",
    "undefined poked on 1",
    "1 poked on 1",
  ]);
  heard = [];
  own.x = 8;
  own.squeak();
  await game.settle();
  expect(heard).toEqual(["1 at 8", "2 at 8"]);
});

test("without authority, a write stays local until the field arrives, and spawning and despawning throw", async () => {
  const { game, world, ada, other } = await withToy();
  const rock = world.spawn(Rock);
  await game.settle();
  const copy = copyOf(ada, rock);
  copy.size = 200;
  await game.settle();
  expect(rock.size++).toBe(1);
  await game.settle();
  expect(copy.size).toBe(2);
  expect(() => ada.replica.spawn(Rock)).toThrow("This replica has no authority to spawn a Rock");
  expect(() => copy.net.despawn()).toThrow("no authority over Rock");
  expect(() => other.net.despawn()).toThrow("no authority over Toy");
});

test.for(["directly", "in a subscriber"])("closing %s sends the last writes first", async (how) => {
  const { game, world, ada, own, real } = await withToy();
  const last = record(world.peerLeft$, () => real.x);
  const leave = () => ((own.x = 9), ada.replica.close());
  if (how === "directly") leave();
  else ada.replica.of(Rock).spawned$.subscribe(leave);
  world.spawn(Rock);
  await game.settle();
  expect(last.values).toEqual([9]);
});

test("what validate sets on a spawn reaches the owner too", async () => {
  const { game, own, real, other, errors } = await withToy({
    validate: ({ action, entity }) => (action === "spawn" && (entity.name = "given"), true),
  });
  expect([own, real, other].map(({ name }) => name)).toEqual(["given", "given", "given"]);
  expect(errors.values).toEqual([]);
  game.assertConverged();
});

test("the owner alone has the authority over an entity's last change", async () => {
  const { game, world, ada, bo, own } = await withToy();
  const sides = [ada.replica, world, bo.replica];
  const heardBy = sides.map((side) => record(side.updated$, ({ entity }) => entity.net.hasStateAuthority));
  own.x = 0;
  own.net.despawn();
  await game.settle();
  expect(heardBy.map(({ values }) => values)).toEqual([[true], [false], [false]]);
});

test("an owner's edits keep the references that it cannot see", async () => {
  const rock = t.ref(() => Rock);
  @Synchronized({ authority: ownerAuthority })
  class Bag extends Entity {
    @Networked(t.set(rock)) set = new Set<Rock | undefined>();
    @Networked(t.array(t.optional(rock))) list: (Rock | undefined)[] = [];
    @Networked(t.map(t.string(), t.struct({ rock, count: t.uint8() }))) map = new Map<string, any>();
    @Networked(t.struct({ kept: rock, replaced: rock })) pair: any = { kept: undefined, replaced: undefined };
  }
  const { game, world, client, peer } = await withClient({ types: { Bag, Rock } });
  const [hidden, second, third] = [1, 2, 3].map((size) => world.spawn(Rock, { size }));
  peer.hide(hidden);
  const init = {
    set: new Set([hidden, second]),
    list: [second, hidden],
    map: new Map([["a", { rock: hidden, count: 1 }]]),
    pair: { kept: hidden, replaced: hidden },
  };
  const real = world.spawn(Bag, init, { owner: peer });
  await game.settle();
  const [own, added] = [copyOf(client, real), copyOf(client, third)];
  own.set.clear();
  own.set.add(added);
  own.list.shift();
  own.list.push(added);
  own.map.get("a").count++;
  own.pair.replaced = added;
  await game.settle();
  peer.resetVisibility(hidden);
  await game.settle();
  const sizes = (rocks) => [...rocks].map((it) => it?.size);
  for (const { set, list, map, pair } of [real, own]) {
    expect([set, list, [pair.kept, pair.replaced]].map(sizes)).toEqual([
      [1, 3],
      [1, 3],
      [1, 3],
    ]);
    expect([map.get("a").rock.size, map.get("a").count]).toEqual([1, 2]);
  }
  game.assertConverged();
});

@Synchronized({ authority: ownerAuthority, takeover: "anyone", onOwnerLeft: "orphan", frequency: 1000 })
class Part extends Entity {
  @Networked(t.uint8()) ammo = 0;
}

test.for<[string, (tank: Part, replica: any, otherId: number) => unknown]>([
  ["a transfer", (tank, _, otherId) => tank.net.transferOwnership(otherId)],
  ["a release", (tank) => tank.net.releaseOwnership()],
  ["a despawn", (tank) => tank.net.despawn()],
  ["leaving", (_, replica) => replica.close()],
])("writes that a rate holds back go out ahead of %s, a sub-object's too", async ([, letGo]) => {
  const { game, world, replica } = await withClient({ types: { Part } });
  const other = await game.join();
  const tank = replica.spawn(Part);
  const turret = replica.spawn(Part, {}, { parent: tank });
  game.step(3);
  const parts = [...world.of(Part)];
  tank.ammo = turret.ammo = 7;
  void letGo(tank, replica, other.peer.id);
  game.step(3);
  expect(parts.map(({ ammo }) => ammo)).toEqual([7, 7]);
});

test("a write of NaN is refused by itself, and the entity's other writes stand", async () => {
  const { game, own, real, errors } = await withToy();
  own.x = NaN;
  own.name = "renamed";
  await game.settle();
  expect([real, own]).toMatchObject([0, 1].map(() => ({ x: 1, name: "renamed" })));
  expect(errors.values).toEqual([expect.stringMatching(/refused a write to x of .*: x holds NaN/)]);
});

test("a refused despawn keeps the writes before it, which a rate was holding back", async () => {
  const { game, world, replica } = await withClient({ types: { Part }, validate: (it) => it.action !== "despawn" });
  record(replica.errors$);
  const part = replica.spawn(Part);
  game.step(3);
  part.ammo = 8;
  part.net.despawn();
  game.step(1100);
  expect([...world.of(Part), ...replica.of(Part)].map(({ ammo }) => ammo)).toEqual([8, 8]);
});

test("leaving does not send what a pause withholds", async () => {
  const { game, world, replica } = await withClient({ types: { Part } });
  const part = replica.spawn(Part);
  game.step(3);
  part.net.pause();
  part.ammo = 8;
  replica.close();
  game.step(3);
  expect([...world.of(Part)].map(({ ammo }) => ammo)).toEqual([0]);
});

test("an owner's tick comes back to the world's after that has lost time, and never goes back", async () => {
  const { game, world, own } = await withToy();
  const ticks: number[] = [];
  const lead = () => own.net.tick - world.tick;
  game.step(30);
  const usual = lead();
  game.clock.advance(3000);
  expect(lead()).toBeGreaterThan(80);
  for (let i = 0; i < 600; i++) ticks.push((game.step(), own.net.tick));
  expect(Math.abs(lead() - usual)).toBeLessThanOrEqual(2);
  expect(ticks).toEqual(ticks.toSorted((a, b) => a - b));
});

test("a custom value that is a frozen constant stays when a client takes the entity, in a field or an accessor", async () => {
  const weapons = ["fist", "bow"].map((name, id) => Object.freeze({ id, name }));
  const weapon = t.custom({ name: "weapon", wire: t.uint8(), encode: (it: any) => it.id, decode: (id) => weapons[id] });
  const taken: unknown[] = [];
  @Synchronized({ authority: ownerAuthority })
  class Archer extends Entity {
    @Networked(weapon) left = weapons[0];
    #right = weapons[0];
    @Networked(weapon) get right() {
      return this.#right;
    }
    set right(value) {
      taken.push((this.#right = value).name);
    }
  }
  const { game, world, client, peer } = await withClient({ types: { Archer } });
  const real = world.spawn(Archer, { left: weapons[1], right: weapons[1] }, { owner: peer });
  await game.settle();
  for (const { left, right } of [real, copyOf(client, real)]) expect([left.name, right.name]).toEqual(["bow", "bow"]);
  expect(new Set(taken)).toEqual(new Set(["bow"]));
});
