import { TURN } from "../bench/replication/simulation.js";
import { HYSTERESIS, type UnitFields } from "./game.js";

/** Half a step of each field, and a hair for rounding. */
const POSITION_ERROR = 0.00501;
const YAW_ERROR = TURN / 512 + 1e-6;
/** A system may measure distances between rounded positions. */
const RIM = 0.02;

/** How a client's units differ from what it should see of the game's. It asks neither system. */
export function differences(mirror: UnitFields[], units: UnitFields[], follows: number, radius: number) {
  const copies = new Map(mirror.map((copy) => [copy.name, copy]));
  const found = copies.size === mirror.length ? [] : ["it holds a unit twice"];
  const own = units[follows];
  for (const unit of units) {
    const copy = copies.get(unit.name);
    copies.delete(unit.name);
    const distance = Math.hypot(unit.x - own.x, unit.y - own.y);
    if (!copy && distance < radius - RIM) found.push(`${unit.name} is missing`);
    if (copy && distance > radius * HYSTERESIS + RIM) found.push(`${unit.name} is there, but out of view`);
    if (copy && !matches(copy, unit)) found.push(`${unit.name} has other values`);
  }
  for (const name of copies.keys()) found.push(`${name} is no unit of the game`);
  return found.map((difference) => `client ${follows}: ${difference}`);
}

function matches(copy: UnitFields, unit: UnitFields) {
  const turn = Math.abs(copy.yaw - unit.yaw) % TURN;
  return (
    Math.abs(copy.x - unit.x) <= POSITION_ERROR &&
    Math.abs(copy.y - unit.y) <= POSITION_ERROR &&
    Math.min(turn, TURN - turn) <= YAW_ERROR &&
    (["hp", "team", "level", "alive"] as const).every((field) => copy[field] === unit[field])
  );
}
