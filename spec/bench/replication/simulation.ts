import { seededRandom } from "tickwire/testing";

export const MAP_SIZE = 600;
export const TURN = 2 * Math.PI;
const DT = 1 / 30;

/** The game's own state, which both systems are given alike. */
export class Simulation {
  readonly random = seededRandom(2027);
  readonly units: UnitState[] = [];
  private created = 0;
  indices: number[] | undefined;

  constructor(count: number) {
    for (let i = 0; i < count; i++) this.units.push(this.create());
  }

  create() {
    const { random } = this;
    const serial = this.created++;
    return {
      serial,
      x: random() * MAP_SIZE,
      y: random() * MAP_SIZE,
      yaw: random() * TURN,
      speed: 2 + random() * 4,
      hp: 100,
      team: serial % 4,
      level: 1 + Math.floor(random() * 60),
      alive: true,
      name: `unit${serial}`,
      isHit: false,
    };
  }

  /** The indices of a different share of the units each tick. */
  choose(share: number) {
    const indices = (this.indices ??= this.units.map((_, index) => index));
    if (share === 1) return indices;
    const count = Math.round(indices.length * share);
    for (let i = 0; i < count; i++) {
      const other = i + Math.floor(this.random() * (indices.length - i));
      [indices[i], indices[other]] = [indices[other], indices[i]];
    }
    return indices.slice(0, count).sort((a, b) => a - b);
  }

  move(indices: number[], isErratic = false) {
    const { random } = this;
    for (const index of indices) {
      const unit = this.units[index];
      unit.yaw += (random() - 0.5) * (isErratic ? TURN : 0.2);
      const step = isErratic ? random() ** 4 * 200 : unit.speed * DT;
      const x = unit.x + Math.cos(unit.yaw) * step;
      const y = unit.y + Math.sin(unit.yaw) * step;
      if (x < 0 || x > MAP_SIZE || y < 0 || y > MAP_SIZE) unit.yaw += Math.PI;
      else [unit.x, unit.y] = [x, y];
      unit.yaw = (unit.yaw + 2 * TURN) % TURN;
      unit.isHit = random() < 0.05;
      if (unit.isHit) unit.hp = Math.floor(random() * 101);
    }
  }
}

export type UnitState = ReturnType<Simulation["create"]>;

export const STAT_NAMES = Array.from({ length: 10 }, (_, index) => `s${index}`);
export const ITEM_COUNT = 20;
