import { SceneLoader } from "tickwire";
import { TestWorld } from "tickwire/testing";
import { expect, test } from "vitest";
import { Crate } from "./entities.js";
import { enterLevel } from "./host.js";
import { buildLevel, schema } from "./levels.js";

async function smash(crate: Crate) {
  await crate.hit();
  await crate.hit();
}

test("a crate breaks and scores on its second hit", async () => {
  const { world } = new TestWorld(schema);
  const scoreboard = enterLevel(world, "docks");
  const [fish] = world.of(Crate);
  await fish.hit();
  expect([fish.net.isSpawned, scoreboard.points]).toEqual([true, 0]);
  await fish.hit();
  expect([fish.net.isSpawned, scoreboard.points]).toEqual([false, 10]);
});

test("the score outlives a level, and its crates do not", async () => {
  const { world } = new TestWorld(schema);
  enterLevel(world, "docks");
  await smash([...world.of(Crate)][0]);
  expect(enterLevel(world, "mine").points).toBe(10);
  expect(Array.from(world.of(Crate), ({ label }) => label)).toEqual(["coal", "gold"]);
});

test("a late joiner learns which crates are gone", async () => {
  const game = new TestWorld(schema);
  enterLevel(game.world, "docks");
  await smash([...game.world.of(Crate)][1]);

  const outcomes: Record<string, string> = {};
  await game.join({
    setUp: (replica) =>
      new SceneLoader(replica, ({ data }, { register }) => {
        for (const crate of buildLevel(data.level)) {
          void register(crate.label, crate).then(({ outcome }) => (outcomes[crate.label] = outcome));
        }
      }),
  });
  await game.settle();
  expect(outcomes).toEqual({ fish: "found", rope: "destroyed", tea: "found" });
  game.assertConverged();
});
