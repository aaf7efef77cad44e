import { Entity, Networked, Synchronized, t } from "tickwire";
import { TestWorld } from "tickwire/testing";
import { expect, test } from "vitest";
import { copyOf, heapInUse } from "./support/setup.js";

@Synchronized
class Sign extends Entity {
  @Networked(t.string()) text = "";
  @Networked(t.array(t.string())) lines: string[] = [];
  @Networked(t.ref(() => Sign)) next: Entity | undefined = undefined;
}

@Synchronized({ position: ["x", "y"] })
class Mark extends Entity {
  @Networked(t.uint16()) x = 0;
  y = 0;
}

const SAMPLES = 20;

/**
 * The bytes that the work leaves behind, after as much again to warm up. A leak raises every sample,
 * while a weak table or a compiler raises some, so the lowest of the last few stands for each half.
 */
function growth(rounds: number, work: (round: number) => unknown) {
  const [warm, after] = [0, rounds].map((first) => {
    const samples: number[] = [];
    for (let round = 1; round <= rounds; round++) {
      work(first + round);
      // A weak table keeps room for all that died between two collections, so these come often.
      if (round % (rounds / SAMPLES) === 0) samples.push(heapInUse());
    }
    return Math.min(...samples.slice(-SAMPLES / 4));
  });
  return after - warm;
}

test("a million string changes leave memory flat", async () => {
  const game = new TestWorld({ types: { Sign } });
  const signs = Array.from({ length: 1000 }, () => game.world.spawn(Sign));
  await game.join();
  const change = (round) =>
    game.step((signs.forEach((sign, index) => (sign.text = `text ${round} of sign ${index}`)), 1));
  expect(growth(1000, change)).toBeLessThan(1e6);
  game.assertConverged();
});

test("so do spawns and despawns, with watchers and references", async () => {
  const game = new TestWorld({ types: { Sign } });
  const { replica } = await game.join();
  replica.of(Sign).spawned$.subscribe((sign) => replica.watch(sign, "lines").subscribe());
  const churn = (round) => {
    const old = [...game.world.of(Sign)];
    for (let i = 0; i < 50; i++) game.world.spawn(Sign, { lines: [`line ${round}`], next: old[i] });
    for (const sign of old) if (sign.lines[0] !== `line ${round - 1}`) sign.net.despawn();
    game.step();
  };
  expect(growth(1500, churn)).toBeLessThan(1e6);
});

test("so do edits with no peers, and a late joiner then gets the current state", async () => {
  const game = new TestWorld({ types: { Sign } });
  const sign = game.world.spawn(Sign);
  const edit = (round) => game.step((sign.lines.push(`line ${round}`) > 100 && sign.lines.shift(), 1));
  expect(growth(15_000, edit)).toBeLessThan(1e6);
  expect(copyOf(await game.join(), sign).lines).toEqual(sign.lines);
});

test.for([
  ["a budget", (_, peer) => (peer.budget = 2000)],
  ["a rule", (world) => world.addRule(Mark, ({ x }) => x % 2 === 0)],
])("so do ticks under %s, with classes of unlike sizes", async ([, restrict]) => {
  const game = new TestWorld({ types: { Sign, Mark } });
  const { peer } = await game.join();
  peer.viewFrom([0, 0], 50);
  restrict(game.world, peer);
  const signs = Array.from({ length: 1100 }, () => game.world.spawn(Sign));
  const marks = Array.from({ length: 1000 }, (_, x) => game.world.spawn(Mark, { x }));
  const change = (round) => {
    signs[round].text = `text ${round}`;
    marks[round].x++;
    for (let i = 0; round < 5 && i < 90; i++) game.world.spawn(round % 2 ? Sign : Mark);
    game.step();
  };
  expect(growth(20, change)).toBeLessThan(1e6);
});
