import { Entity, Networked, Synced, Synchronized, t } from "tickwire";
import { record, seededRandom, TestWorld } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { copyOf, framesOf, logOf, withClient } from "./support/setup.js";

@Synchronized({ position: ["x", "y"] })
class Unit extends Entity {
  @Synced(0) name = "";
  @Synced(1) x = 0;
  @Synced(2) y = 0;
  @Networked(t.array(t.uint8())) list: number[] = [];
  team: string | undefined = undefined;
  @Networked(t.string(), { to: { group: "team" } }) orders = "none";
  @Networked(t.uint32(), { to: "owner" }) gold = 0;
}
@Synchronized({ position: "at" })
class Star extends Entity {
  @Networked(t.vec3(t.float64())) at = { x: 0, y: 0, z: 0 };
}
@Synchronized({ to: { group: "room" } })
class Chest extends Entity {
  room = 1;
}
@Synchronized({ to: "owner" })
class Hand extends Entity {}
@Synchronized
class Flag extends Entity {
  @Synced(0) name = "flag";
  @Networked(t.uint16()) wind = 0;
}
const types = { Unit, Star, Chest, Hand, Flag };

describe("area of interest", () => {
  test("is entered at the radius, and left 10% beyond it", async () => {
    const { game, world, replica, peer } = await withClient({ types });
    const log = logOf(replica);
    const unit = world.spawn(Unit, { name: "a" });
    peer.viewFrom({ x: 0, y: 0 }, 100);
    const at = (x) => (game.step(((unit.x = x), 1)), log.take());
    expect([105, 100, 109, 111, 105].map(at)).toEqual([[], ["spawned a"], ['updated a {"x":109}'], ["hidden a"], []]);
  });

  test("shows a peer with no view only its own positioned entities", async () => {
    const { game, world, replica, peer } = await withClient({ types });
    const own = world.spawn(Unit, { name: "own", x: 1e9 }, { owner: peer });
    const other = world.spawn(Unit);
    game.step();
    expect([...replica.of(Unit)].map(({ name }) => name)).toEqual(["own"]);
    expect([peer.visible, world.observersOf(own), world.observersOf(other)]).toEqual([[own], [peer], []]);
  });

  test("follows an entity, and stays where it despawned", async () => {
    const { game, world, peer } = await withClient({ types });
    const [scout, tree] = [world.spawn(Unit), world.spawn(Unit, { x: 500 })];
    peer.follow(scout, 10);
    game.step();
    expect(peer.sees(tree)).toBe(false);
    scout.x = 495;
    world.despawn(scout);
    game.step(3);
    expect(peer.sees(tree)).toBe(true);
    expect(() => peer.follow(world.spawn(Flag), 5)).toThrow("give its class a position");
  });

  test.for([1e-3, 1, 1e9])(
    "finds exactly what is in range, in 3D, at a scale of %d with far outliers",
    async (scale) => {
      const random = seededRandom(11);
      const coordinate = () => (random() - 0.5) * 200 * scale + (random() < 0.02 ? 1e6 * scale : 0);
      const point = () => ({ x: coordinate(), y: coordinate(), z: coordinate() });
      const game = new TestWorld({ types });
      const stars = Array.from({ length: 1500 }, () => game.world.spawn(Star, { at: point() }));
      const views = [5, 20, 20, 45, 400, Infinity].map((radius) => ({ center: point(), radius: radius * scale }));
      for (const { center, radius } of views) (await game.join()).peer.viewFrom(center, radius);
      await game.settle();
      views.forEach(({ center, radius }, index) => {
        const near = stars.filter(({ at }) => Math.hypot(at.x - center.x, at.y - center.y, at.z - center.z) <= radius);
        expect([...game.clients[index].replica.of(Star)].map(({ net }) => net.id).sort()).toEqual(
          near.map(({ net }) => net.id).sort(),
        );
      });
    },
  );

  test.for([
    [0.02, 0],
    [0.3, 0],
    [0.3, 0.1],
    [4, 0],
  ])("is exact while things move by %d, jump, come and go, and %d are hidden", async ([speed, hiddenShare]) => {
    const random = seededRandom(5);
    const spot = () => ({ x: random() * 300, y: random() * 300 });
    const game = new TestWorld({ types });
    const { world } = game;
    const walker = (init = spot()) => ({ unit: world.spawn(Unit, init), heading: random() * 7 });
    const walkers = Array.from({ length: 400 }, () => walker());
    const passes = (unit) => ((unit.net.id + (world.tick >> 3)) % 10) / 10 >= hiddenShare;
    if (hiddenShare > 0) world.addRule(Unit, passes);
    const views = [];
    for (const radius of [12, 40, 40, 90]) views.push({ peer: (await game.join()).peer, radius, ...spot(), seen: [] });
    for (let tick = 0; tick < 400; tick++) {
      walkers.forEach(({ unit, heading }, index) => {
        unit.x += Math.cos(heading) * speed;
        unit.y += Math.sin(heading) * speed;
        if (tick === 200 || random() < 0.002) Object.assign(unit, spot());

        // The next tick's spawn takes the same row, at nearly the same place.
        if (!unit.net.isSpawned) walkers[index] = walker({ x: unit.x, y: unit.y });
        else if (random() < 0.002) unit.net.despawn();
        else if (random() < 0.01) void unit.net.transferOwnership(unit.net.ownerId ? 0 : views[index % 4].peer.id);
      });
      for (const view of views) {
        view.x += speed * (tick % 160 < 80 ? 1 : -1);
        if (random() < 0.01) Object.assign(view, random() < 0.5 ? spot() : { radius: 10 + random() * 80 });
        view.isBlind = random() < 0.01;
        if (view.isBlind) view.peer.clearView();
        else view.peer.viewFrom(view, view.radius);
      }
      game.step();
      for (const view of views) {
        const isSeen = (unit) =>
          unit.net.ownerId === view.peer.id ||
          (!view.isBlind &&
            passes(unit) &&
            Math.hypot(unit.x - view.x, unit.y - view.y) <= view.radius * (view.seen.includes(unit) ? 1.1 : 1));
        view.seen = [...world.of(Unit)].filter(isSeen);
        expect(view.peer.visible.map(({ net }) => net.id)).toEqual(view.seen.map(({ net }) => net.id));
      }
    }
    game.assertConverged();
  });

  test("reports a position that is no number", async () => {
    const { game, world, peer } = await withClient({ types });
    peer.viewFrom([0, 0], 10);
    world.spawn(Unit, { y: NaN });
    expect(() => game.step()).toThrow("The position of Unit #1 is not finite numbers");
  });
});

describe("rules", () => {
  test("a class for a group or for its owner", async () => {
    const { game, world, peer } = await withClient({ types });
    const [chest, hand] = [world.spawn(Chest), world.spawn(Hand)];
    const sees = () => (game.step(), [peer.sees(chest), peer.sees(hand)]);
    expect(sees()).toEqual([false, false]);
    peer.join("room", 1);
    await hand.net.transferOwnership(peer.id);
    expect(sees()).toEqual([true, true]);
    chest.room = 2;
    expect(sees()).toEqual([false, true]);
    expect(() => peer.join("rom", 1)).toThrow('No class or field has to: { group: "rom" }');
  });

  test("a field for a group is delivered on joining it, and reset on leaving", async () => {
    const { game, world, client, peer } = await withClient({ types });
    const unit = world.spawn(Unit, { team: "red", orders: "attack" });
    peer.show(unit);
    const orders = () => (game.step(), copyOf(client, unit).orders);
    expect(orders()).toBe("none");
    peer.join("team", "red");
    expect(orders()).toBe("attack");
    peer.leave("team", "red");
    expect(orders()).toBe("none");
  });

  test("a predicate hides, also when it throws, but never from the owner", async () => {
    const { game, world, peer } = await withClient({ types });
    const errors = record(world.errors$);
    const flags = [0, 1, 2, 0].map((wind, index) =>
      world.spawn(Flag, { wind }, { owner: index === 3 ? peer : undefined }),
    );
    const remove = world.addRule(Flag, ({ wind }) => (wind === 2 ? JSON.parse("?") : wind === 1));
    const sees = () => (game.step(), flags.map((flag) => peer.sees(flag)));
    expect(sees()).toEqual([false, true, false, true]);
    expect(errors.values).toHaveLength(1);
    remove();
    expect(sees()).toEqual([true, true, true, true]);
  });

  test("hiding and showing in one tick leaves one entity that still updates", async () => {
    const { game, world, replica, peer } = await withClient({ types });
    const flag = world.spawn(Flag);
    const log = logOf(replica);
    game.step();
    peer.hide(flag);
    peer.resetVisibility(flag);
    flag.wind = 3;
    game.step();
    expect(log.lines).toEqual(["spawned flag", 'updated flag {"wind":3}']);
  });

  test("what was appended while hidden appears once", async () => {
    const { game, world, client, peer } = await withClient({ types });
    const unit = world.spawn(Unit, { list: [1] });
    for (const isShown of [true, false, true]) {
      peer[isShown ? "show" : "hide"](unit);
      if (!isShown) unit.list.push(2);
      game.step(2);
    }
    expect(copyOf(client, unit).list).toEqual([1, 2]);
  });
});

describe("secrecy", () => {
  /** Plays one game, in which only the values that the spy may not see depend on `secret`. */
  async function spyOn(secret: number) {
    const random = seededRandom(secret);
    const { game, world, client, peer } = await withClient({ types });
    const frames = framesOf(client);
    const rival = (await game.join()).peer;
    peer.viewFrom({ x: 0, y: 0 }, 50);
    rival.viewFrom({ x: 0, y: 0 }, 1e6);
    const near = Array.from({ length: 20 }, () =>
      world.spawn(Unit, { team: "red", name: "in-plain-view" }, { owner: rival }),
    );
    const far = Array.from({ length: 20 }, () => world.spawn(Unit, { x: 1000, name: `far-secret-${secret}` }));
    const flags = Array.from({ length: 20 }, () => world.spawn(Flag));
    for (const flag of flags.slice(10)) peer.hide(Object.assign(flag, { name: `hidden-secret-${secret}` }));
    for (let tick = 0; tick < 100; tick++) {
      for (const unit of near)
        Object.assign(unit, {
          x: tick / 10,
          gold: Math.floor(random() * 10 ** secret),
          orders: `team-secret-${random()}`,
        });
      for (const unit of far) if (random() < 0.5) unit.x += random() * secret;
      flags.forEach((flag, index) => (flag.wind = index < 10 ? tick : Math.floor(random() * 10 ** secret) % 60_000));
      if (tick === 10 * secret) world.despawn(far[secret]);
      if (tick === 50) world.sync(far[0], { force: true });
      game.step();
    }
    return frames.values;
  }

  // Text is not aligned to bytes on the wire, so every shift is searched.
  function holdsText(frames: Uint8Array[], text: string) {
    const shifted = (frame, by) => frame.map((byte, at) => (byte >> by) | ((frame[at + 1] ?? 0) << (8 - by)));
    return frames.some((frame) =>
      [0, 1, 2, 3, 4, 5, 6, 7].some((by) => Buffer.from(shifted(frame, by)).includes(text)),
    );
  }

  test("no byte holds a value that the peer may not see", async () => {
    const frames = await spyOn(1);
    expect(holdsText(frames, "in-plain-view")).toBe(true);
    expect(holdsText(frames, "secret")).toBe(false);
  });

  test("nor does the buffer behind a frame that peers share", async () => {
    const { game, world, client: regular } = await withClient({ types });
    const flag = world.spawn(Flag);
    const say = (text) => Array.from({ length: 20 }, (_, tick) => game.step(((flag.name = `${text} ${tick}`), 1)));
    const buffersOf = ({ values }) => values.map(({ buffer }) => new Uint8Array(buffer));
    const regulars = framesOf(regular);
    say("before it came");
    const visitor = await game.join();
    game.step(((flag.name = ""), 1));
    const visitors = framesOf(visitor);
    say("in plain view");
    visitor.replica.pause();
    game.step();
    say("after it paused");
    const texts = ["before it came", "in plain view", "after it paused"];
    expect(visitors.values[10]).toBeOneOf(regulars.values);
    expect(texts.map((text) => holdsText(buffersOf(regulars), text))).toEqual([true, true, true]);
    expect(texts.map((text) => holdsText(buffersOf(visitors), text))).toEqual([false, true, false]);
  });

  test("two peers that get the same changes, but hold different entities, each get their own", async () => {
    const game = new TestWorld({ types });
    const [walker] = [game.world.spawn(Unit, { x: 1 }), game.world.spawn(Unit, { x: 50 })];
    for (const radius of [10, 100, 10]) (await game.join()).peer.viewFrom([0, 0], radius);
    for (let tick = 0; tick < 6; tick++) game.step(((walker.x += 1), 1));
    expect(game.clients.map(({ replica }) => Array.from(replica.of(Unit), ({ x }) => x))).toEqual([[7], [7, 50], [7]]);
  });

  test("how many private fields change has no say in how the public ones are coded", async () => {
    @Synchronized
    class Bank extends Entity {
      @Networked(t.uint16()) rate = 0;
      @Networked(t.uint16(), { to: "owner" }) gold = 0;
    }
    const spy = async (publicChanges, privateChanges) => {
      const { game, world, client } = await withClient({ types: { Bank } });
      const frames = framesOf(client);
      const banks = Array.from({ length: 60 }, () => world.spawn(Bank));
      for (let tick = 0; tick < 5; tick++) {
        for (const bank of banks.slice(0, publicChanges)) bank.rate += 3;
        for (const bank of banks.slice(60 - privateChanges)) bank.gold++;
        game.step();
      }
      return frames.values;
    };
    for (const count of [5, 8]) expect(await spy(count, 50)).toEqual(await spy(count, 0));
  });

  test.for([95, 150])("an entity that was hidden at %d is not shown at 105, beyond a radius of 100", async (x) => {
    const { game, world, peer } = await withClient({ types });
    const unit = world.spawn(Unit, { x });
    world.addRule(Unit, ({ name }) => name === "shown");
    peer.viewFrom([0, 0], 100);
    while (unit.x !== 105) game.step(((unit.x += Math.sign(105 - x)), 1));
    unit.name = "shown";
    const isSeen = [];
    for (; unit.x >= 99; unit.x--) isSeen.push((game.step(), peer.sees(unit)));
    expect(isSeen).toEqual([false, false, false, false, false, true, true]);
  });

  test("a rule that asks what the peer sees is told of the last tick", async () => {
    const { game, world, peer } = await withClient({ types });
    peer.viewFrom([0, 0], 100);
    const [known, stranger] = [world.spawn(Unit), world.spawn(Unit, { x: 500 })];
    game.step();
    for (const Class of [Unit, Flag]) world.addRule<Entity>(Class, (entity) => peer.sees(entity));
    stranger.x = 0;
    world.spawn(Flag);
    game.step(3);
    expect(peer.visible).toEqual([known]);
  });

  test("a peer's bytes are the same whatever is hidden from it, despawns included", async () => {
    expect(await spyOn(4)).toEqual(await spyOn(1));
  });
});
