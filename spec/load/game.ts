import { Simulation } from "../bench/replication/simulation.js";

export const UNIT_COUNT = 10_000;
export const TICK_RATE = 20;
export const BUDGET_MS = 1000 / TICK_RATE;
/** A unit in view stays so up to this many radii away. */
export const HYSTERESIS = 1.1;
export const LOOPBACK = "127.0.0.1";
/** The rate that the benchmarks' simulation assumes. */
const SIMULATION_RATE = 30;

export interface UnitFields {
  x: number;
  y: number;
  yaw: number;
  hp: number;
  team: number;
  level: number;
  alive: boolean;
  name: string;
}

export function fieldsOf({ x, y, yaw, hp, team, level, alive, name }: UnitFields): UnitFields {
  return { x, y, yaw, hp, team, level, alive, name };
}

/** The benchmarks' units, at the same speeds. Client n follows unit n. */
export class Game {
  private readonly simulation = new Simulation(UNIT_COUNT);
  readonly units = this.simulation.units;

  constructor() {
    for (const unit of this.units) unit.speed *= SIMULATION_RATE / TICK_RATE;
  }

  /** Moves every unit, and writes it to the system's entity of the same index. */
  advance(entities: UnitFields[]) {
    this.simulation.move(this.simulation.choose(1));
    this.units.forEach((unit, index) => {
      const entity = entities[index];
      entity.x = unit.x;
      entity.y = unit.y;
      entity.yaw = unit.yaw;
      if (unit.isHit) entity.hp = unit.hp;
    });
  }
}
