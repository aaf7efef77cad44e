import fc from "fast-check";
import { expect, test } from "vitest";
import { Chaos, type Feature, FEATURES } from "./support/chaos.js";

const runs = Number(process.env.CONVERGENCE_RUNS ?? 10);

test.for<[string, readonly Feature[]]>([
  ["spawns, edits, despawns, rates and joins", []],
  ["nested types and JavaScript edits", ["data"]],
  ["movement, groups and rule changes", ["visibility"]],
  ["stalls, budgets and reconnects", ["data", "visibility", "network"]],
  ["transfers, calls and client writes", ["data", "network", "authority"]],
  ["scene changes, slow and failing loaders and sub-objects", ["visibility", "network", "scenes"]],
  ["every feature at once", FEATURES],
])("replicas converge under random %s", { timeout: 30_000 * runs }, async ([, features]) => {
  const converges = fc.asyncProperty(fc.noShrink(fc.noBias(fc.nat())), async (seed) => {
    const chaos = new Chaos(seed, features);
    for (let round = 0; round < 2; round++) {
      await chaos.run(150);
      expect(await chaos.check()).toEqual([]);
    }
  });
  await fc.assert(converges, { seed: 2027, numRuns: runs, includeErrorInReport: true });
});
