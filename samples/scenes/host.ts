import type { World } from "tickwire";
import { Scoreboard } from "./entities.js";
import { buildLevel, LEVEL_NAMES, type LevelName } from "./levels.js";

/** Moves everyone to a level, and returns the scoreboard. */
export function enterLevel({ scenes }: World<unknown, { level: LevelName }>, level: LevelName): Scoreboard {
  scenes.change(LEVEL_NAMES.indexOf(level), { level });
  for (const crate of buildLevel(level)) scenes.register(crate.label, crate);
  // Only the first level creates it. The later ones find it, with its points.
  return scenes.register("score", new Scoreboard(), { global: true }).entity;
}
