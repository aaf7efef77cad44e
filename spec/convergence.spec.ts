import fc from "fast-check";
import { expect, test } from "vitest";
import { Chaos, type Feature, FEATURES } from "./support/chaos.js";

const runs = Number(process.env.CONVERGENCE_RUNS ?? 10);

const CROWD = { players: 4, entities: 80, latency: 0.3 };

test.for<[string, readonly Feature[]]>([
  ["spawns, edits, despawns, rates and joins", []],
  ["nested types and JavaScript edits", ["data"]],
  ["movement, groups and rule changes", ["visibility"]],
  ["stalls, budgets and reconnects", ["data", "visibility", "network"]],
  ["transfers, calls and client writes", ["data", "network", "authority"]],
  ["scene changes, slow and failing loaders and sub-objects", ["visibility", "network", "scenes"]],
  ["crowds, with stalls and budgets", ["crowd", "network"]],
  ["every feature at once", FEATURES],
  ["crowds, with every feature", ["crowd", ...FEATURES]],
])("replicas converge under random %s", { timeout: 30_000 * runs }, async ([, features]) => {
  const converges = fc.asyncProperty(fc.noShrink(fc.noBias(fc.nat())), async (seed) => {
    const chaos = new Chaos(seed, features, features.includes("crowd") ? CROWD : undefined);
    for (let round = 0; round < 2; round++) {
      await chaos.run(150);
      expect(await chaos.check()).toEqual([]);
    }
  });
  await fc.assert(converges, { seed: 2027, numRuns: runs, includeErrorInReport: true });
});
