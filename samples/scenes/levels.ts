import { t } from "tickwire";
import { Crate, Scoreboard } from "./entities.js";

/** For each level, what its crates are worth. */
const LEVELS = {
  lobby: {},
  docks: { fish: 10, rope: 20, tea: 30 },
  mine: { coal: 50, gold: 100 },
};
export type LevelName = keyof typeof LEVELS;
export const LEVEL_NAMES = Object.keys(LEVELS) as LevelName[];

export const schema = { types: { Crate, Scoreboard }, sceneData: t.struct({ level: t.enum(LEVEL_NAMES) }) };

/** The world and each client build their own crates, and the labels pair them up. */
export function buildLevel(level: LevelName): Crate[] {
  return Object.entries(LEVELS[level]).map(([label, worth]) => Object.assign(new Crate(), { label, worth }));
}
