import { Entity, Networked, ownerAuthority, Rpc, SceneLoader, Synced, Synchronized, t } from "tickwire";
import { record, seededRandom, TestWorld } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { copyOf, logOf } from "./support/setup.js";

@Synchronized
class Crate extends Entity {
  @Synced(0) name = "crate";
  @Networked(t.uint8()) health = 10;
}
@Synchronized({ persistent: true })
class Score extends Crate {}
@Synchronized({ authority: ownerAuthority })
class Lever extends Crate {}
@Synchronized({ position: ["x", "y"] })
class Tank extends Crate {
  x = 0;
  y = 0;
}
const schema = { types: { Crate, Score, Lever, Tank }, sceneData: t.struct({ map: t.string() }) };
const castle = { map: "castle" };

function makeGame(options = {}) {
  const game = new TestWorld({ ...schema, ...options });
  async function join(load) {
    let loader!: SceneLoader<{ map: string }>;
    const client = await game.join({ setUp: (replica) => (loader = new SceneLoader(replica, load)) });
    return Object.assign(client, { loader });
  }
  const after = (seconds) => new Promise((resolve) => game.clock.after(seconds * 1000, () => resolve(undefined)));
  return { game, world: game.world, scenes: game.world.scenes, join, after };
}
const namesOn = (replica) => [...replica.of(Crate)].map(({ name }) => name).sort();

describe("a scene change", () => {
  test("counts up from 0, carries its data, and ends all but persistent entities", async () => {
    const { game, world, scenes } = makeGame();
    const { replica } = await game.join();
    const seen = record(replica.scene$);
    world.spawn(Crate, { name: "before any scene" });
    scenes.change(7, castle);
    world.spawn(Crate, { name: "plain" });
    world.spawn(Score, { name: "by class" });
    world.spawn(Crate, { name: "by option" }, { persistent: true });
    game.step();
    const log = logOf(replica);
    log.take();
    scenes.change(7, { map: "moat" });
    game.step();
    expect(log.lines).toEqual(["scene plain"]);
    expect(seen.values).toEqual([
      { sequence: 0, index: 0, data: undefined },
      { sequence: 1, index: 7, data: castle },
      { sequence: 2, index: 7, data: { map: "moat" } },
    ]);
    expect(() => scenes.change(1, { map: 5 } as never)).toThrow("The scene.data.map is 5");
    expect(scenes.current.sequence).toBe(2);
  });

  test("holds the scene's state back during a slow load, and a newer change aborts it", async () => {
    const { game, world, scenes, join, after } = makeGame();
    const signals: AbortSignal[] = [];
    const { replica, loader } = await join((_, { signal }) => (signals.push(signal), after(20)));
    const [log, statuses] = [logOf(replica), record(loader.status$)];
    scenes.change(1, castle);
    world.spawn(Crate, { name: "first" });
    world.spawn(Score, { name: "score" });
    game.advance(15);
    scenes.change(2, castle);
    world.spawn(Crate, { name: "second" });
    game.advance(15);
    expect([log.lines, signals.map(({ aborted }) => aborted)]).toEqual([["spawned score"], [true, false]]);
    await game.until(scenes.whenLoaded());
    await game.settle();
    expect([log.lines, statuses.values]).toEqual([
      ["spawned score", "spawned second"],
      ["ready", "loading", "ready"],
    ]);
  });

  test("reports a failed load on both sides, and the next scene is a fresh start", async () => {
    const { game, world, scenes, join } = makeGame();
    const { replica, loader } = await join(({ index }) => index === 1 && JSON.parse("?"));
    const errors = [record(world.errors$), record(replica.errors$)];
    const loads = record(scenes.loaded$, ({ peerId, sequence, error }) => [peerId, sequence, error !== undefined]);
    scenes.change(1, castle);
    world.spawn(Crate);
    await expect(game.until(scenes.whenLoaded())).rejects.toThrow("Peer 1 failed to load scene 1");
    await game.settle();
    expect([errors.map(({ values }) => values.length), loader.status, namesOn(replica)]).toEqual([
      [1, 1],
      "failed",
      [],
    ]);
    scenes.change(2, castle);
    await game.settle();
    expect([loads.values, loader.status]).toEqual([
      [
        [1, 1, true],
        [1, 2, false],
      ],
      "ready",
    ]);
  });

  test("can be waited for, with a timeout that names who is late", async () => {
    const { game, scenes, join, after } = makeGame();
    await game.join();
    const slow = await join(() => after(100));
    scenes.change(1, castle);
    await expect(game.until(scenes.whenLoaded(2))).rejects.toThrow("not loaded within 2 s by peer 2");
    const waiting = scenes.whenLoaded();
    slow.replica.close();
    await expect(game.until(waiting)).resolves.toBeUndefined();
  });

  test("is the master client's to make only where the world allows, and a stale one is discarded", async () => {
    const closed = makeGame();
    await expect(closed.game.until((await closed.join(() => {})).loader.change(1, castle))).rejects.toThrow(
      "masterChangesScenes",
    );
    const { game, scenes, join, after } = makeGame({ masterChangesScenes: true, latency: 0.1 });
    const [master, guest] = [await join(() => {}), await join(() => after(1))];
    const loads = record(master.loader.loaded$, ({ peerId }) => peerId);
    await expect(game.until(guest.loader.change(1, castle))).rejects.toThrow("only the master client");
    const changes = await game.until(
      Promise.allSettled([master.loader.change(1, castle), master.loader.change(2, castle)]),
    );
    expect([changes.map(({ status }) => status), scenes.current.index]).toEqual([["fulfilled", "rejected"], 1]);
    await game.until(master.loader.whenLoaded());
    expect(loads.values).toEqual([1, 2]);
  });
});

describe("scene objects", () => {
  test("are found by id on both sides, among other entities, as thousands come and go", async () => {
    const { game, world, scenes } = makeGame();
    const { replica } = await game.join();
    const random = seededRandom(6);
    const everyOne: Crate[] = [];
    for (let round = 0; round < 30; round++) {
      if (round % 10 === 0) scenes.change(round, castle);
      for (let i = random() * 300; i > 0; i--) {
        const name = `crate ${everyOne.length}`;
        everyOne.push(
          random() < 0.7
            ? scenes.register(name, Object.assign(new Crate(), { name })).entity
            : world.spawn(Crate, { name }),
        );
      }
      for (const crate of everyOne) if (random() < 0.2) crate.net.despawn();
      game.step(3);
      const expected = everyOne.map(({ net, name }) => (net.isSpawned ? name : undefined));
      for (const side of [world, replica])
        expect(everyOne.map(({ net }) => (side.find(net.id) as Crate | undefined)?.name)).toEqual(expected);
    }
    expect(everyOne.length).toBeGreaterThan(3000);
  });

  async function level(Class = Crate, options = {}) {
    const setup = makeGame(options);
    const joinLevel = async (health = 10) => {
      const own = { a: Object.assign(new Class(), { health }), b: new Class() };
      const outcomes = {};
      const client = await setup.join((_, { register }) =>
        Promise.all(
          Object.entries(own).map(async ([key, crate]) => (outcomes[key] = (await register(key, crate)).outcome)),
        ),
      );
      await setup.game.settle();
      return { ...own, outcomes, client };
    };
    setup.scenes.change(1, castle);
    return { ...setup, joinLevel };
  }

  test("are filled from the world's instance, and a late joiner learns which are gone", async () => {
    const { game, scenes, joinLevel } = await level();
    const [a, b] = ["a", "b"].map((key) => scenes.register(key, Object.assign(new Crate(), { health: 3 })));
    const early = await joinLevel();
    const destroyed = record(early.client.loader.destroyed$);
    b.entity.net.despawn();
    game.step();
    const late = await joinLevel();
    expect([a.outcome, early.outcomes, late.outcomes]).toEqual([
      "created",
      { a: "found", b: "found" },
      { a: "found", b: "destroyed" },
    ]);
    expect([early.a.health, late.a.health, late.b.net.isSpawned]).toEqual([3, 3, false]);
    expect([copyOf(late.client, a.entity) === late.a, destroyed.values]).toEqual([true, [early.b]]);
  });

  test("that are destroyed during a load leave no ghost", async () => {
    const { game, scenes, join, after } = await level();
    const { entity } = scenes.register("a", new Crate());
    const own = new Crate();
    const { loader } = await join((_, { register }) => Promise.all([register("a", own), after(3)]));
    const destroyed = record(loader.destroyed$);
    entity.net.despawn();
    await game.until(scenes.whenLoaded());
    expect(destroyed.values).toEqual([own]);
  });

  test("return to view as the same instance", async () => {
    const { game, scenes, joinLevel } = await level();
    const { entity } = scenes.register("a", new Crate());
    const { a, client } = await joinLevel();
    client.peer.hide(entity);
    game.step();
    entity.health = 1;
    client.peer.show(entity);
    game.step();
    expect([a.net.isSpawned, a.health]).toEqual([true, 1]);
  });

  test("that the master registered first are found by the world", async () => {
    const { scenes, world, joinLevel } = await level(Lever);
    await joinLevel(4);
    const { outcome, entity } = scenes.register("a", new Lever());
    expect([outcome, entity.health, world.of(Lever).size]).toEqual(["found", 4, 2]);
  });

  test("in shared mode are filled from the master's instance, and outlast it", async () => {
    const { game, joinLevel } = await level(Lever, { latency: 0.1 });
    const [master, guest] = [await joinLevel(4), await joinLevel(9)];
    expect([master.outcomes, guest.outcomes]).toEqual([
      { a: "created", b: "created" },
      { a: "found", b: "found" },
    ]);
    expect([guest.a.health, master.a.net.hasStateAuthority]).toEqual([4, true]);
    master.client.replica.close();
    await game.settle();
    expect([guest.a.health, guest.a.net.hasStateAuthority]).toEqual([4, true]);
  });

  test("have ids that depend on the key and the scene, and not on the order", () => {
    const idsOf = (keys, changes) => {
      const { scenes } = makeGame();
      for (let i = 0; i < changes; i++) scenes.change(1, castle);
      return Object.fromEntries(keys.map((key) => [key, scenes.register(key, new Crate()).entity.net.id]));
    };
    expect(idsOf(["a", "b"], 1)).toEqual(idsOf(["b", "a"], 1));
    expect(idsOf(["a"], 2)).not.toEqual(idsOf(["a"], 1));
  });

  test("refuse a repeated key, a collision and another class", async () => {
    const { game, scenes, join } = await level();
    scenes.register("a", new Crate());
    expect(() => scenes.register("a", new Crate())).toThrow('The key "a" is registered twice');
    scenes.register("crate26609381", new Crate());
    expect(() => scenes.register("crate32651079", new Crate())).toThrow("give the same id");
    const { replica } = await join((_, { register }) => register("a", new Score()));
    const errors = record(replica.errors$, ({ message }) => message);
    await game.settle();
    expect(errors.values).toEqual(['The key "a" is a Crate on the network, but was registered as a Score']);
  });

  test("that are global keep their state across scenes", async () => {
    const { game, world, scenes, join } = await level();
    const { entity } = scenes.register("score", Object.assign(new Crate(), { health: 42 }), { global: true });
    const found: any[] = [];
    await join(async (_, { register }) => found.push(await register("score", new Crate(), { global: true })));
    scenes.change(2, castle);
    expect(scenes.register("score", new Crate(), { global: true })).toEqual({ outcome: "found", entity });
    await game.settle();
    expect([found[0].entity === found[1].entity, found[1].entity.health]).toEqual([true, 42]);
    expect(() => world.despawn(entity)).toThrow("global instance");
  });
});

test("sub-objects share their root's owner, visibility, scene and lifetime, and come in its frame", async () => {
  const { game, world, scenes } = makeGame({ budget: 200 });
  const client = await game.join();
  const { replica, peer } = client;
  scenes.change(1, castle);
  const tanks = Array.from({ length: 10 }, () => world.spawn(Tank, { name: "tank" }));
  const turrets = tanks.map((parent) => world.spawn(Score, { name: "turret" }, { parent }));
  const barrel = world.spawn(Tank, { name: "barrel", x: 1e6 }, { parent: turrets[0] });
  const families = record(
    replica.of(Tank).spawned$,
    ({ name, net }) => (name === "tank" ? net.children : [net.parent]).length,
  );
  await game.settle();
  expect(replica.of(Entity).size).toBe(0);
  peer.viewFrom([0, 0], 10);
  await game.settle();
  expect(families.values).toEqual(Array(11).fill(1));
  await tanks[0].net.transferOwnership(peer.id);
  peer.clearView();
  await game.settle();
  expect([namesOn(replica), copyOf(client, barrel).net.hasInputAuthority]).toEqual([
    ["barrel", "tank", "turret"],
    true,
  ]);
  world.despawn(tanks[1]);
  expect(turrets[1].net.isSpawned).toBe(false);
  scenes.change(2, castle);
  expect(world.of(Entity).size).toBe(0);
});

test("a subscriber that changes a state leaves later subscribers with the newest one", async () => {
  const game = new TestWorld(schema);
  const { scenes } = game.world;
  scenes.current$.subscribe(({ index }) => index === 1 && scenes.change(2, castle));
  const indices = record(scenes.current$, ({ index }) => index);
  scenes.change(1, castle);
  expect(indices.values.slice(1)).toEqual([2]);

  const client = await game.join();
  client.replica.connection$.subscribe(({ status }) => status === "reconnecting" && client.replica.close());
  const statuses = record(client.replica.connection$, ({ status }) => status);
  client.drop();
  await game.settle();
  expect(statuses.values).toEqual(["connected", "closed"]);
});

test("data for a scene needs a type", () => {
  const { world } = new TestWorld({ types: {} });
  expect(() => world.scenes.change(1, castle)).toThrow("add sceneData");
  expect(world.scenes.current.sequence).toBe(0);
});

test("a master's scene objects keep their references to each other, and pass to whoever joins an empty world", async () => {
  @Synchronized({ authority: ownerAuthority })
  class Gate extends Entity {
    @Networked(t.ref(() => Gate)) twin: Entity | undefined = undefined;
  }
  const game = new TestWorld({ types: { Gate } });
  game.world.scenes.change(1);
  const visit = async () => {
    const [north, south] = [new Gate(), new Gate()];
    [north.twin, south.twin] = [south, north];
    const load = (_, { register }) => Promise.all([register("north", north), register("south", south)]);
    const { replica } = await game.join({ setUp: (it) => new SceneLoader(it, load) });
    await game.settle();
    expect([north.twin === south, south.twin === north, north.net.hasStateAuthority]).toEqual([true, true, true]);
    expect((game.world.find(north.net.id) as Gate).twin?.net.id).toBe(south.net.id);
    replica.close();
    await game.settle();
  };
  await visit();
  await visit();
});

test("destroyed$ tells a late joiner of what was destroyed before it came, once", async () => {
  const { game, scenes, join, after } = makeGame();
  scenes.change(1, castle);
  scenes.register("a", new Crate()).entity.net.despawn();
  const shown = new Set<Entity>();
  const { loader } = await join(async (_, { register }) => {
    await after(1);
    const crate = new Crate();
    void register("a", crate);
    shown.add(crate);
  });
  const removals = record(loader.destroyed$, (crate) => shown.delete(crate));
  await game.until(after(2));
  await game.settle();
  expect(removals.values).toEqual([true]);
});

test("a global instance cannot have a parent that ends with the scene", () => {
  const { world, scenes } = makeGame();
  scenes.change(1, castle);
  const register = (parent) => scenes.register("a", new Crate(), { global: true, parent });
  expect(() => register(world.spawn(Crate))).toThrow(
    '"a" cannot be global, as it would end with the scene of its parent',
  );
  expect(register(world.spawn(Score)).outcome).toBe("created");
});

test("a call to an owner that is still loading says so", async () => {
  @Synchronized
  class Hero extends Entity {
    @Rpc({ to: "owner" }) async greet() {}
  }
  const { game, world, scenes, join } = makeGame({ types: { Hero } });
  const { peer } = await join(() => new Promise(() => {}));
  scenes.change(1, castle);
  await expect(game.until(world.spawn(Hero, {}, { owner: peer }).greet())).rejects.toThrow(
    "peer 1 has not loaded the entity's scene",
  );
});

test("a scene object whose despawn the world refuses comes back as the level's instance", async () => {
  const { game, scenes, join } = makeGame({ validate: ({ action }) => action !== "despawn" });
  const lever = new Lever();
  const { replica, loader, peer } = await join((_, { register }) => register("a", lever));
  const errors = record(replica.errors$, ({ message }) => message);
  const destroyed = record(loader.destroyed$);
  scenes.change(1, castle);
  scenes.register("a", Object.assign(new Lever(), { health: 3 }), { owner: peer });
  await game.settle();
  lever.net.despawn();
  await game.settle();
  expect(errors.values).toEqual([expect.stringContaining("refused to despawn")]);
  expect([destroyed.values.length, replica.find(lever.net.id) === lever, lever.health]).toEqual([1, true, 3]);
  lever.health = 4;
  await game.settle();
  expect([...game.world.of(Lever)][0].health).toBe(4);
});
