import { expect, test } from "vitest";
import { fuzz } from "./fuzz/targets.js";

test.for([
  ["frames and welcomes", 1500],
  ["client messages and hellos", 1500],
  ["recordings", 200],
] as const)("mutated %s are refused or taken, and break nothing", ([name, count]) => {
  const refused = fuzz(name, 0, count);
  // Both outcomes occur, or the mutations are not reaching the decoders.
  expect(refused).toBeGreaterThan(count / 10);
  expect(refused).toBeLessThan(count);
});
