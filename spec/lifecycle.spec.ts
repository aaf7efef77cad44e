import { map } from "rxjs";
import { Entity, Networked, OnChanged, Synced, Synchronized, t, World } from "tickwire";
import { record, TestWorld, VirtualClock } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { copyOf, logOf, withClient } from "./support/setup.js";

@Synchronized
class Unit extends Entity {
  @Synced(0) name = "";
  @Networked(t.uint8()) health = 100;
  @Networked(t.uint8(), { to: "owner" }) ammo = 30;
  calls: string[] = [];

  onSpawned() {
    this.calls.push(`spawned with ${this.health}`);
  }
  fixedUpdate(dt) {
    this.calls.push(`tick of ${dt}`);
  }
  onDespawned() {
    this.calls.push(`despawned with ${this.health}`);
  }
  @OnChanged("health") onHealth(previous) {
    this.calls.push(`${previous} to ${this.health}`);
  }
}
class Boss extends Unit {
  @Synced(0) get isAngry() {
    return this.health < 50;
  }
}
const types = { Unit, Boss };

test("an entity needs no world", () => {
  const unit = new Unit();
  unit.net.markDirty();
  unit.net.despawn();
  expect(unit.net).toMatchObject({
    id: 0,
    type: "Unit",
    isSpawned: false,
    hasStateAuthority: true,
    tick: 0,
    world: undefined,
  });
  expect(JSON.parse(JSON.stringify(new World({ types }).spawn(Unit))).net).toEqual({});
});

test("hooks run on both sides, and fixedUpdate only on the world", async () => {
  const { game, world, client } = await withClient({ types, tickRate: 10 });
  const unit = world.spawn(Unit, (it) => (it.health = 80));
  game.step();
  const copy = copyOf(client, unit);
  unit.health = 0;
  unit.net.despawn();
  game.step();
  expect(unit.calls).toEqual(["spawned with 80", "tick of 0.1", "despawned with 0", "80 to 0"]);
  expect(copy.calls).toEqual(["spawned with 80", "80 to 0", "despawned with 0"]);
});

describe("streams", () => {
  test("emit spawns, then updates, then despawns, alike on both sides", async () => {
    const { game, world, replica } = await withClient({ types });
    const logs = [logOf(world), logOf(replica)];
    const old = world.spawn(Boss, { name: "old" });
    expect([world.find(old.net.id), logs[0].lines]).toEqual([old, []]);
    game.step();
    old.health = 0;
    world.despawn(old);
    world.spawn(Unit, { name: "new" });
    game.step();
    for (const { lines } of logs) {
      expect(lines).toEqual(["spawned old", "spawned new", 'updated old {"health":0,"isAngry":true}', "despawned old"]);
    }
  });

  test("give a late subscriber each entity once, with its values", async () => {
    const { game, world, replica } = await withClient({ types });
    world.spawn(Unit, { name: "a" });
    game.step();
    world.spawn(Boss, { name: "b" });
    const logs = [logOf(world), logOf(replica)];
    game.step();
    for (const { lines } of logs) expect(lines).toEqual(["spawned a", "spawned b"]);
  });

  test("of a class include its subclasses", async () => {
    const { game, world, replica } = await withClient({ types });
    const sizes = record(replica.of(Boss).all$, ({ length }) => length);
    const boss = world.spawn(Boss);
    world.spawn(Unit);
    game.step();
    expect([replica.of(Unit).size, replica.of(Boss).size, [...replica.of(Entity)].length]).toEqual([2, 1, 2]);
    world.spawn(Unit);
    game.step();
    world.despawn(boss);
    game.step();
    expect(sizes.values).toEqual([0, 1, 0]);
  });

  test("watch gives the value and each change, and completes after the last", async () => {
    const { game, world, replica, client } = await withClient({ types });
    const unit = world.spawn(Unit);
    const onWorld = record(world.watch(unit, "health"));
    game.step();
    const onReplica = record(replica.watch(copyOf(client, unit), "health"));
    unit.name = "other field";
    game.step();
    unit.health = 0;
    world.despawn(unit);
    game.step();
    for (const watched of [onWorld, onReplica]) expect([watched.values, watched.isComplete]).toEqual([[100, 0], true]);
  });

  test("watch on the world follows a value that goes back before it is captured", () => {
    const world = new World({ types });
    const unit = world.spawn(Unit);
    world.step();
    unit.health = 70;
    const watched = record(world.watch(unit, "health"));
    unit.health = 100;
    world.step();
    expect(watched.values).toEqual([70, 100]);
  });

  test("carry previous values and the tick", async () => {
    const { game, world, replica } = await withClient({ types });
    const unit = world.spawn(Unit, {}, { owner: world.peers[0] });
    game.step();
    const updates = record(replica.of(Unit).updated$);
    Object.assign(unit, { health: 1, ammo: 2 });
    game.step();
    expect(updates.values).toMatchObject([
      { changes: { health: 1, ammo: 2 }, previous: { health: 100, ammo: 30 }, tick: world.tick },
    ]);
  });
});

describe("within one tick", () => {
  test("a spawn and its despawn are a pair on the world, and nothing on a replica", async () => {
    const { game, world, replica } = await withClient({ types });
    const logs = [logOf(world), logOf(replica)];
    world.despawn(world.spawn(Unit, { name: "a" }));
    game.step();
    expect(logs.map(({ lines }) => lines)).toEqual([["spawned a", "despawned a"], []]);
  });

  test("a despawn, a spawn and a join leave everyone with the new entity only", async () => {
    const { game, world } = await withClient({ types });
    const first = world.spawn(Unit, { name: "a" });
    game.step();
    world.despawn(first);
    world.spawn(Unit, { name: "b" });
    await game.join();
    expect(game.clients.map(({ replica }) => [...replica.of(Unit)].map(({ name }) => name))).toEqual([["b"], ["b"]]);
  });

  test("subscribers and hooks may spawn and despawn", async () => {
    @Synchronized
    class Splitter extends Entity {
      @Synced(0) size = 2;
      fixedUpdate() {
        this.net.despawn();
      }
      onDespawned() {
        if (this.size > 0 && this.net.hasStateAuthority)
          for (let i = 0; i < 2; i++) this.net.world?.spawn(Splitter, { size: this.size - 1 });
      }
    }
    const game = new TestWorld({ types: { Splitter, Unit } });
    const { world } = game;
    world.of(Splitter).despawned$.subscribe(() => world.spawn(Unit));
    world.of(Unit).spawned$.subscribe((unit) => unit.net.id % 2 === 0 && world.despawn(unit));
    world.spawn(Splitter);
    const sizes = [1, 2, 3].map(() => (game.step(), world.of(Splitter).size));
    expect(sizes).toEqual([2, 4, 0]);
    await game.join();
    await game.settle();
    game.assertConverged();
  });

  test("an init that throws spawns nothing", () => {
    const world = new World({ types });
    expect(() => world.spawn(Unit, () => JSON.parse("?"))).toThrow(SyntaxError);
    world.step();
    expect(world.of(Entity).size).toBe(0);
  });
});

describe("owners", () => {
  test("alone get owner-only fields, which move with ownership", async () => {
    const { game, world, client: ada } = await withClient({ types });
    const bo = await game.join();
    const unit = world.spawn(Unit, { ammo: 7 }, { owner: ada.peer });
    const ammo = () => (
      game.step(),
      [ada, bo].map((client) => [copyOf(client, unit).ammo, copyOf(client, unit).net.hasInputAuthority])
    );
    expect(ammo()).toEqual([
      [7, true],
      [30, false],
    ]);
    await unit.net.transferOwnership(bo.peer.id);
    expect(ammo()).toEqual([
      [30, false],
      [7, true],
    ]);
  });

  test("take their entities with them when they leave", async () => {
    const { game, world, client: ada } = await withClient({ types });
    const bo = await game.join();
    world.spawn(Unit, { name: "a" }, { owner: ada.peer });
    game.step();
    const logs = [logOf(ada.replica), logOf(bo.replica)];
    const left = record(world.peerLeft$, (peer) => [peer.closeReason, world.of(Unit).size]);
    ada.replica.close();
    game.step();
    expect(left.values).toEqual([["the client left", 1]]);
    expect(logs.map(({ lines }) => lines[1])).toEqual(["disconnected a", "despawned a"]);
    expect(() => world.spawn(Unit, {}, { owner: ada.peer })).toThrow("it may have left");
  });
});

describe("what throws harms nothing else", () => {
  const fail = () => {
    throw new Error("oops");
  };

  test("a subscriber, direct, piped or async", async () => {
    const { game, world, replica } = await withClient({ types });
    const errors = record(replica.errors$, ({ message }) => message);
    replica.spawned$.subscribe(fail);
    replica.spawned$.pipe(map((it) => it)).subscribe({ next: fail });
    replica.spawned$.subscribe(async () => fail());
    const log = logOf(replica);
    world.spawn(Unit, { name: "a" });
    world.spawn(Unit, { name: "b" });
    await game.settle();
    expect(log.lines).toEqual(["spawned a", "spawned b"]);
    expect(errors.values).toEqual(Array(6).fill("oops"));
  });

  test("a hook", async () => {
    @Synchronized
    class Broken extends Entity {
      onSpawned = fail;
      fixedUpdate = fail;
    }
    const { game, world, replica, client } = await withClient({ types: { Broken, Unit } });
    const errors = [record(world.errors$), record(replica.errors$)];
    world.spawn(Broken);
    const unit = world.spawn(Unit);
    game.step();
    expect(errors.map(({ values }) => values.length)).toEqual([2, 1]);
    expect([unit.calls.length, copyOf(client, unit).health]).toEqual([2, 100]);
  });
});

test("sync goes on past 2^32 ticks and ids", async () => {
  const { game, world, replica, client } = await withClient({ types });
  // No test could count that far.
  (world as any).store.tick = 2 ** 32 - 2;
  (world as any).core.population.lastId = 2 ** 32 - 2;
  for (let i = 0; i < 4; i++) {
    const unit = world.spawn(Unit);
    game.step();
    unit.health = i;
    game.step();
    expect(copyOf(client, unit).health).toBe(i);
  }
  expect(replica.tick).toBe(2 ** 32 + 6);
});

test("a sub-object still has its parent in its last capture and its hook", async () => {
  const parents: unknown[] = [];
  @Synchronized
  class Tank extends Entity {
    @Synced(0) armor = 3;
  }
  @Synchronized
  class Turret extends Entity {
    @Networked(t.uint8()) get armor() {
      return (this.net.parent as Tank).armor;
    }
    onDespawned() {
      parents.push(this.net.parent?.net.type);
    }
  }
  const { game, world, client } = await withClient({ types: { Tank, Turret } });
  const tank = world.spawn(Tank);
  const turret = world.spawn(Turret, {}, { parent: tank });
  game.step();
  const copy = copyOf(client, turret);
  tank.armor = 0;
  world.despawn(tank);
  game.step();
  expect([copy.armor, parents]).toEqual([0, ["Tank", "Tank"]]);
});

test("watch follows an entity through a framework's proxy", async () => {
  @Synchronized
  class Tank extends Entity {
    @Synced(0) armor = 3;
  }
  const { game, world } = await withClient({ types: { Tank } });
  const tank = world.spawn(Tank);
  game.step();
  const armor = record(world.watch(new Proxy(tank, {}), "armor"));
  tank.armor = 2;
  game.step();
  expect(armor.values).toEqual([3, 2]);
});

test("an override that repeats its base's @OnChanged runs once", () => {
  const heard: number[] = [];
  @Synchronized
  class Base extends Entity {
    @Networked(t.uint8()) health = 1;
    @OnChanged("health") onHealth(_previous: number) {}
  }
  class Derived extends Base {
    @OnChanged("health") override onHealth(previous: number) {
      heard.push(previous);
    }
  }
  const world = new World({ types: { Derived } });
  const entity = world.spawn(Derived);
  world.step();
  entity.health++;
  world.step();
  expect(heard).toEqual([1]);
});

test("a closed world does not start again", () => {
  const clock = new VirtualClock();
  const world = new World({ types: {}, clock });
  world.close();
  world.start();
  clock.advance(1000);
  expect(world.tick).toBe(0);
});
