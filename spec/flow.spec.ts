import { defineEvent, Entity, Networked, Rpc, Synced, Synchronized, t } from "tickwire";
import { record, TestWorld } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { copyOf, framesOf, logOf, withClient } from "./support/setup.js";

@Synchronized
class Unit extends Entity {
  @Synced(0) name = "";
  @Networked(t.uint32()) x = 0;
  @Networked(t.uint32(), { to: "owner" }) secret = 0;
  pings = 0;
  @Rpc({ from: "anyone" }) async ping() {
    this.pings++;
  }
}
@Synchronized({ position: ["x", "y"] })
class Mover extends Entity {
  x = 0;
  y = 0;
  @Networked(t.uint32()) count = 0;
}
@Synchronized({ priority: 8 })
class Boss extends Mover {}
const Note = defineEvent(t.string());
const schema = { types: { Unit, Mover, Boss }, events: { Note } };

describe("a stalled client", () => {
  test("gets no more frames, holds up nobody, and is then given the current state", async () => {
    const { game, world, client: slow } = await withClient(schema);
    const quick = await game.join();
    const units = Array.from({ length: 50 }, () => world.spawn(Unit));
    const run = (ticks) => Array.from({ length: ticks }, () => (units.forEach((unit) => unit.x++), game.step()));
    slow.stall();
    run(150);
    const queued = slow.bytesReceived;
    run(150);
    expect(slow.bytesReceived - queued).toBeLessThan(50);
    expect(copyOf(quick, units[0]).x).toBe(300);
    world.despawn(units[0]);
    game.step();
    world.spawn(Unit, { name: "in the same row" });
    slow.unstall();
    await game.settle();
    game.assertConverged();
  });

  test("is dropped, with a reason, if it stays so", async () => {
    const { game, client, peer } = await withClient({ ...schema, stallTimeout: 2 });
    client.stall();
    game.advance(8);
    expect(peer.closeReason).toBe("stalled: it took no frames for 2 s");
  });

  test("is dropped if too many events wait for it", async () => {
    const { game, world, client, peer } = await withClient(schema);
    client.stall();
    for (let i = 0; i < 100; i++) game.step((world.emit(Note, "x".repeat(100_000)), 1));
    expect(peer.closeReason).toContain("more calls and events piled up");
  });
});

test("a replica that pauses stays connected, and catches up when it resumes", async () => {
  const { game, world, replica, client } = await withClient({ ...schema, latency: 0.2 });
  const unit = world.spawn(Unit);
  await game.settle();
  unit.x = 1;
  game.step();
  replica.pause();
  game.advance(60);
  unit.x = 2;
  expect([copyOf(client, unit).x, replica.connection.status]).toEqual([0, "connected"]);
  replica.resume();
  await game.settle();
  expect(copyOf(client, unit).x).toBe(2);
});

describe("a budget", () => {
  async function crowd(budget: number, spawn: (world, index: number) => Mover) {
    const setup = await withClient({ ...schema, budget });
    const { game, world, replica, peer, client } = setup;
    peer.viewFrom([0, 0], 100);
    const movers = Array.from({ length: 300 }, (_, index) => spawn(world, index));
    await game.settle();
    const updates = record(replica.updated$, ({ entity }) => entity.net.id);
    const before = client.bytesReceived;
    for (let tick = 0; tick < 300; tick++) game.step((movers.forEach((mover) => (mover.count += 1000)), 1));
    const counts = movers.map(({ net }) => updates.values.filter((id) => id === net.id).length);
    const mean = (from) => counts.slice(from, from + 100).reduce((a, b) => a + b) / 100;
    return { ...setup, counts, mean, bytesPerSecond: (client.bytesReceived - before) / 10 };
  }

  test("is kept and used, starves nothing, and converges", async () => {
    const { game, counts, bytesPerSecond } = await crowd(3000, (world) => world.spawn(Mover));
    expect(bytesPerSecond).toBeGreaterThan(2400);
    expect(bytesPerSecond).toBeLessThan(3100);
    expect(Math.min(...counts)).toBeGreaterThan(Math.max(...counts) / 2);
    await game.settle();
    game.assertConverged();
  });

  test("favours by class, entity and distance", async () => {
    const byClass = await crowd(3000, (world, index) => world.spawn(index < 100 ? Boss : Mover));
    const byEntity = await crowd(3000, (world, index) => {
      const mover = world.spawn(Mover);
      if (index < 100) world.setPriority(mover, 8);
      return mover;
    });
    const byDistance = await crowd(3000, (world, index) => world.spawn(Mover, { x: index < 100 ? 0 : 95 }));
    for (const { mean, counts } of [byClass, byEntity, byDistance]) {
      expect(mean(0)).toBeGreaterThan(2.5 * mean(200));
      expect(Math.min(...counts)).toBeGreaterThan(0);
    }
  });

  test("delivers an entity's changes together, and one larger than itself", async () => {
    const { game, world, replica, peer, client } = await withClient({ ...schema, budget: 300 });
    const units = Array.from({ length: 30 }, () => world.spawn(Unit, {}, { owner: peer }));
    const areEqual = record(replica.of(Unit).updated$, ({ entity }) => entity.x === entity.secret);
    for (let tick = 0; tick < 200; tick++) game.step((units.forEach((unit) => (unit.x = unit.secret = tick)), 1));
    expect(new Set(areEqual.values)).toEqual(new Set([true]));
    units[0].name = "x".repeat(2000);
    await game.settle();
    expect(copyOf(client, units[0]).name).toHaveLength(2000);
  });
});

test("a join into 100,000 entities is spread over ticks, while the others keep up", async () => {
  const { game, world, client: early } = await withClient(schema);
  const units = Array.from({ length: 100_000 }, (_, index) => world.spawn(Unit, { name: `unit${index}` }));
  game.step();
  const lags = record(world.updated$, () => world.tick - early.replica.tick);
  world.updated$.subscribe(() => units[0].x++);
  units[0].x++;
  const sizes: number[] = [];
  const late = await game.join({
    setUp: (replica) => replica.of(Unit).all$.subscribe(({ length }) => sizes.push(length)),
  });
  expect(sizes.length).toBeGreaterThan(4);
  expect(late.replica.of(Unit).size).toBe(100_000);
  expect(Math.max(...lags.values)).toBe(1);
});

describe("a lost link", () => {
  test("resumes with the same peer, ownership and instances, and emits only the differences", async () => {
    const { game, world, client, replica, peer } = await withClient({ ...schema, latency: 0.1 });
    const [a, b] = ["A", "B", "same"].map((name) => world.spawn(Unit, { name }, { owner: peer }));
    await game.settle();
    const copy = copyOf(client, b);
    const log = logOf(replica);
    const statuses = record(replica.connection$, ({ status }) => status);
    log.take();
    b.x = 1;
    game.step();
    client.drop(3);
    world.despawn(a);
    world.spawn(Unit, { name: "C" });
    game.step();
    expect(peer.isConnected).toBe(false);
    await game.settle();
    expect(log.lines).toEqual(['updated B {"x":1}', "spawned C", "despawned A"]);
    expect([copyOf(client, b) === copy, client.peer === peer, copy.net.hasInputAuthority]).toEqual([true, true, true]);
    expect(statuses.values).toEqual(["connected", "reconnecting", "connected"]);
  });

  test("loses and repeats no call or event that was in flight", async () => {
    const { game, world, client, replica } = await withClient({ ...schema, latency: 0.2 });
    const unit = world.spawn(Unit);
    await game.settle();
    const notes = record(replica.on(Note));
    const calls = Array.from({ length: 10 }, (_, index) => {
      world.emit(Note, `${index}`);
      game.step();
      return copyOf(client, unit).ping();
    });
    client.drop(1);
    await game.until(Promise.all(calls));
    expect([unit.pings, notes.values.join("")]).toEqual([10, "0123456789"]);
  });

  test("is found by heartbeats when it dies silently", async () => {
    const { game, client, replica, peer } = await withClient({ ...schema, timeout: 4 });
    client.drop(6, { silently: true });
    game.advance(5.5);
    expect([peer.isConnected, replica.connection]).toEqual([
      false,
      { status: "reconnecting", reason: "the link closed: nothing was heard for 4 s" },
    ]);
    await game.settle();
    expect([peer.isConnected, replica.connection.status]).toEqual([true, "connected"]);
  });

  test("ends the peer after the grace period, and the replica says so", async () => {
    const { game, world, client, replica, peer } = await withClient({ ...schema, grace: 2 });
    world.spawn(Unit, { name: "own" }, { owner: peer });
    game.step();
    const log = logOf(replica);
    client.drop(4);
    game.advance(10);
    expect([world.peers, world.of(Unit).size]).toEqual([[], 0]);
    expect(replica.connection).toEqual({ status: "closed", reason: expect.stringContaining("can no longer resume") });
    expect(log.lines.at(-1)).toBe("disconnected own");
  });

  test("is given up when the world stays out of reach", async () => {
    const game = new TestWorld(schema);
    const client = await game.join();
    client.drop(1000);
    game.advance(40);
    expect(client.replica.connection.reason).toContain("could not be reached again");
  });
});

test("peers that keep up share one frame", async () => {
  const { game, world, client } = await withClient(schema);
  const frames = [framesOf(client), framesOf(await game.join())];
  world.spawn(Unit);
  game.step();
  expect(frames[0].values.at(-1)).toBe(frames[1].values.at(-1));
});
