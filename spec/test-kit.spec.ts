import { Entity, Input, Networked, ownerAuthority, Rpc, Synchronized, t } from "tickwire";
import { TickTimer } from "tickwire/gameplay";
import { Isolated, record, TestWorld } from "tickwire/testing";
import { expect, test } from "vitest";
import { copyOf, withClient } from "./support/setup.js";

@Synchronized({ manual: true })
class Bomb extends Entity {
  @Input(t.struct({ light: t.press() })) input = { light: false };
  @Networked(TickTimer.type) fuse = new TickTimer();
  @Networked(t.array(t.string())) log: string[] = [];
  fixedUpdate() {
    if (this.input.light) this.fuse.start(this, 0.5);
    if (!this.fuse.hasExpired(this)) return;
    this.boom(this.net.tick);
    this.net.despawn();
  }
  @Rpc({ args: [t.uint8()], to: "observers" }) boom(_tick: number) {}
}

test("Isolated drives ticks, inputs, timers and calls with no network", () => {
  const bomb = new Isolated(Bomb, {}, { tickRate: 10, ownerId: 4 });
  const { entity } = bomb;
  bomb.input("input", { light: true });
  bomb.step(3);
  expect([entity.net.ownerId, entity.fuse.isRunning(entity), entity.fuse.remaining(entity)]).toEqual([4, true, 0.3]);
  bomb.step(3);
  expect([entity.net.isSpawned, bomb.sentCalls]).toEqual([false, [{ entity, method: "boom", args: [6] }]]);
});

test("assertConverged names the entity and field that differ", async () => {
  const { game, world, client } = await withClient({ types: { Bomb } });
  const bomb = world.spawn(Bomb, { log: ["a"] });
  expect(() => game.assertConverged()).toThrow("peer 1: Bomb #1 is missing");
  await game.settle();
  game.assertConverged();
  copyOf(client, bomb).log.push("stray");
  expect(() => game.assertConverged()).toThrow('peer 1: Bomb #1.log should be ["a"], but is ["a","stray"]');
  bomb.net.despawn();
  expect(() => game.assertConverged()).toThrow("Bomb #1 is there, but is despawned or hidden");
});

test("assertConverged catches a manual field that changed with no markDirty", async () => {
  const game = new TestWorld({ types: { Bomb } });
  const bomb = game.world.spawn(Bomb);
  game.step();
  bomb.log.push("forgotten");
  await game.settle();
  expect(() => game.assertConverged()).toThrow(
    'Bomb #1.log is manual, and changed from [] to ["forgotten"] with no markDirty',
  );
});

test("latency and jitter repeat for a seed", async () => {
  const arrivals = async (seed) => {
    const { game, replica } = await withClient({ types: {}, latency: 0.2, jitter: 0.1, seed });
    return Array.from({ length: 50 }, () => (game.step(), game.world.tick - replica.tick));
  };
  const lags = await arrivals(1);
  expect([await arrivals(1), Math.min(...lags) >= 3, Math.max(...lags) <= 6]).toEqual([lags, true, true]);
  expect(await arrivals(2)).not.toEqual(lags);
});

test("record takes what is new, and stops", () => {
  const { world } = new TestWorld({ types: { Bomb } });
  const ids = record(world.spawned$, ({ net }) => net.id);
  const spawn = () => (world.spawn(Bomb), world.step(), ids.take());
  expect([spawn(), spawn(), (ids.stop(), spawn()), ids.values]).toEqual([[1], [2], [], [1, 2]]);
});

test("an isolated entity is its own authority, though its class is shared and it has an owner", () => {
  @Synchronized({ authority: ownerAuthority })
  class Kite extends Entity {}
  const { net } = new Isolated(Kite, {}, { ownerId: 3 }).entity;
  expect([net.ownerId, net.hasStateAuthority]).toEqual([3, true]);
});

test("Isolated rounds an owned entity as a world does, and a bot not", () => {
  @Synchronized
  class Snail extends Entity {
    @Input(t.struct({ go: t.bool() })) input = { go: false };
    @Networked(t.float(0, 100, 0.5)) x = 0;
    fixedUpdate() {
      this.x += 0.125;
    }
  }
  const snails = [{ ownerId: 1 }, {}].map((options) => new Isolated(Snail, {}, options));
  for (const snail of snails) snail.step(8);
  expect(snails.map(({ entity }) => entity.x)).toEqual([0, 1]);
});
