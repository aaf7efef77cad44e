import { Entity, Networked, Synchronized, t } from "tickwire";
import { seededRandom, TestWorld } from "tickwire/testing";
import { expect, test } from "vitest";
import { playTick, schema } from "./support/match.js";
import { framesOf, withClient } from "./support/setup.js";

// If these change, old clients and recordings break: raise the protocol version, and migrate recordings.

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");

test("the frames that docs/wire-format.md takes apart", async () => {
  @Synchronized
  class Unit extends Entity {
    @Networked(t.uint8()) health = 100;
  }
  const { game, world, client } = await withClient({ types: { Unit } });
  const frames = framesOf(client);
  game.step();
  const unit = world.spawn(Unit);
  game.step();
  unit.health--;
  game.step();
  world.spawn(Unit);
  game.step();
  unit.health--;
  game.step();
  world.despawn(unit);
  game.step();
  expect(frames.values.map(hex)).toMatchInlineSnapshot(`
    [
      "0401",
      "04cf60b200",
      "04df07",
      "04cf40210b",
      "04e7e003",
      "04f720",
    ]
  `);
});

test("the handshake and the frames of a game that uses every type and block", async () => {
  const game = new TestWorld(schema);
  const client = await game.join();
  const frames = framesOf(client);
  const random = seededRandom(8);
  for (let tick = 0; tick < 130; tick++) {
    if (tick === 60) client.replica.pause();
    if (tick === 110) client.replica.resume();
    playTick(game.world, random);
    game.step();
  }
  const { manifest, hash } = (game.world as any).core.catalog;
  await expect([hash, JSON.stringify(manifest), ...frames.values.map(hex), ""].join("\n")).toMatchFileSnapshot(
    "fixtures/golden-frames.txt",
  );
});
