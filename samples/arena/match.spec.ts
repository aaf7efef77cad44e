import { SceneLoader, Timeline } from "tickwire";
import { record, TestWorld } from "tickwire/testing";
import { expect, test } from "vitest";
import { Contestant } from "./game/contestant.js";
import { MAX_AMMO } from "./game/fighter.js";
import { MAPS } from "./game/maps.js";
import { Player } from "./game/player.js";
import { PODIUM_SECONDS } from "./game/round.js";
import { sceneObjectsOf } from "./game/scene-objects.js";
import { schema } from "./game/schema.js";
import { distance, polar, rounded } from "./game/vector.js";
import { admitGuest } from "./guest.js";
import { Match, type MatchOptions } from "./match.js";

function startMatch(options: MatchOptions) {
  const game = new TestWorld({ ...schema, authenticate: admitGuest, latency: 0.15, jitter: 0.03 });
  new Match(game.world, options);

  async function join(auth: unknown) {
    const { replica } = await game.join({
      auth,
      setUp: (replica) =>
        new SceneLoader(replica, ({ index }, { register }) => {
          for (const [key, instance] of sceneObjectsOf(MAPS[index])) void register(key, instance);
        }),
    });
    const timeline = new Timeline(replica);
    await game.settle();
    const me = () => [...replica.of(Player)].find(({ net }) => net.hasInputAuthority)!;
    return { replica, timeline, me };
  }
  return { game, join };
}

test("running, dashing and scraping along walls at 150 ms needs no correction", async () => {
  const { game, join } = startMatch({ bots: 0, roundSeconds: 90 });
  const { timeline, me } = await join("Ada");
  game.advance(2);
  const corrections = record(timeline.corrections$);

  let travelled = 0;
  for (let leg = 0; leg < 40; leg++) {
    const from = { ...me().position };
    timeline.input(me(), "input", { move: rounded(polar(leg * 0.9, 1)), aim: leg, dash: leg % 3 === 0 });
    game.advance(0.77);
    travelled += distance(from, me().position);
  }
  expect(travelled).toBeGreaterThan(3000);
  expect(corrections.values).toEqual([]);
});

test("a client is sent only the fighters that are near, and never their ammo", async () => {
  const { game, join } = startMatch({ bots: 0, roundSeconds: 90 });
  const [ada, bo] = [await join("Ada"), await join("Bo")];
  const [adaOnWorld, boOnWorld] = game.world.of(Player);
  adaOnWorld.teleport({ x: 300, y: 120 });
  boOnWorld.teleport({ x: 1900, y: 120 });
  boOnWorld.ammo = 7;
  await game.settle();
  expect(ada.replica.find(boOnWorld.net.id)).toBeUndefined();

  boOnWorld.teleport({ x: 400, y: 120 });
  await game.settle();
  expect(ada.replica.find(boOnWorld.net.id)).toHaveProperty("ammo", MAX_AMMO);
  expect(bo.me().ammo).toBe(7);
});

test("the next round has a new map and new fighters, and the same scores", async () => {
  const { game, join } = startMatch({ bots: 9, roundSeconds: 20 });
  const { replica, me } = await join("Ada");
  const first = me();
  const total = (field: "kills" | "roundKills") => [...replica.of(Contestant)].reduce((sum, it) => sum + it[field], 0);
  game.advance(20);
  const kills = total("kills");
  expect(kills).toBeGreaterThan(0);

  game.advance(PODIUM_SECONDS);
  await game.settle();
  expect(replica.scene).toMatchObject({ sequence: 2, index: 1 });
  expect(me()).not.toBe(first);
  expect(me().contestant?.name).toBe("Ada");
  expect(total("kills")).toBe(kills + total("roundKills"));
});

test.each([
  [{ not: "a name" }, "Guest"],
  ["   ", "Guest"],
  ["🚀".repeat(99), "🚀".repeat(14)],
  ["half \ud83d", "half \ufffd"],
])("the name %j becomes %j", async (auth, name) => {
  const { me } = await startMatch({ bots: 0, roundSeconds: 90 }).join(auth);
  expect(me().contestant?.name).toBe(name);
});
