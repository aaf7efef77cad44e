import { expect, test } from "vitest";
import { MAPS } from "./game/maps.js";
import { MAP_SIZE, spotsOf, TILE } from "./game/tiles.js";

test.each(MAPS)("$name fills the map's size, is walled in and has pads", (map) => {
  expect(map.quarter.map((row) => 2 * row.length * TILE)).toEqual(map.quarter.map(() => MAP_SIZE.x));
  expect(2 * map.quarter.length * TILE).toBe(MAP_SIZE.y);
  expect(map.quarter[0] + map.quarter.map((row) => row[0]).join("")).toMatch(/^#+$/);
  expect(spotsOf(map, "s").length).toBeGreaterThan(8);
});
