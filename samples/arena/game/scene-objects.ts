import type { Entity } from "tickwire";
import { Barrel } from "./barrel.js";
import { Level } from "./level.js";
import type { ArenaMap } from "./maps.js";
import { AmmoBox, Medkit } from "./pickups.js";
import { spotsOf, wallsOf } from "./tiles.js";

const CLASS_BY_SYMBOL = { "+": Medkit, a: AmmoBox, o: Barrel };

/** What a map puts in the scene. The world and each client build their own, and the keys pair them up. */
export function* sceneObjectsOf(map: ArenaMap): Iterable<[key: string, instance: Entity]> {
  yield ["level", Object.assign(new Level(), { walls: wallsOf(map), spawnPads: spotsOf(map, "s") })];
  for (const [symbol, Class] of Object.entries(CLASS_BY_SYMBOL)) {
    for (const position of spotsOf(map, symbol)) {
      yield [`${symbol} at ${position.x},${position.y}`, Object.assign(new Class(), { position })];
    }
  }
}
