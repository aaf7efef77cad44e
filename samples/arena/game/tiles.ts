import type { Vec2 } from "tickwire";
import type { ArenaMap } from "./maps.js";

export const TILE = 56;
export const MAP_SIZE: Vec2 = { x: 40 * TILE, y: 26 * TILE };

export interface Box {
  readonly min: Vec2;
  readonly max: Vec2;
}

/** The centre of each tile with this symbol. */
export function spotsOf(map: ArenaMap, symbol: string): Vec2[] {
  return rowsOf(map).flatMap((row, y) =>
    row.split("").flatMap((tile, x) => (tile === symbol ? [{ x: (x + 0.5) * TILE, y: (y + 0.5) * TILE }] : [])),
  );
}

/** One box for each run of wall tiles in a row. */
export function wallsOf(map: ArenaMap): Box[] {
  return rowsOf(map).flatMap((row, y) =>
    Array.from(row.matchAll(/#+/g), ({ 0: run, index: x }) => ({
      min: { x: x * TILE, y: y * TILE },
      max: { x: (x + run.length) * TILE, y: (y + 1) * TILE },
    })),
  );
}

function rowsOf({ quarter }: ArenaMap): string[] {
  const half = quarter.map((row) => row + row.split("").reverse().join(""));
  return [...half, ...half.toReversed()];
}
