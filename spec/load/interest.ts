import { MAP_SIZE } from "../bench/replication/simulation.js";
import { HYSTERESIS, UNIT_COUNT } from "./game.js";

/** One client's view, as indices of units. */
export class Watcher {
  readonly isSeen = new Uint8Array(UNIT_COUNT);
  seen: number[] = [];
  entered: number[] = [];
  left: number[] = [];

  constructor(readonly follows: number) {}
}

/** Area of interest by tickwire's rule, for a system that has none. */
export class Interest {
  private readonly side: number;
  private readonly cells: number[][];

  constructor(
    private readonly units: { x: number; y: number }[],
    private readonly radius: number,
  ) {
    // With an empty border, so that every unit's cell has eight neighbours.
    this.side = Math.floor(MAP_SIZE / radius) + 3;
    this.cells = Array.from({ length: this.side ** 2 }, () => []);
  }

  refresh() {
    for (const cell of this.cells) cell.length = 0;
    this.units.forEach((unit, index) => this.cells[this.cellOf(unit)].push(index));
  }

  update(watcher: Watcher) {
    const { units, radius, side, cells } = this;
    const { isSeen } = watcher;
    const own = units[watcher.follows];
    const isWithin = (index: number, reach: number) =>
      (units[index].x - own.x) ** 2 + (units[index].y - own.y) ** 2 <= reach * reach;
    watcher.left = watcher.seen.filter((index) => !isWithin(index, radius * HYSTERESIS));
    for (const index of watcher.left) isSeen[index] = 0;
    if (watcher.left.length > 0) watcher.seen = watcher.seen.filter((index) => isSeen[index]);
    watcher.entered = [];
    const center = this.cellOf(own);
    for (let row = center - side; row <= center + side; row += side) {
      for (let cell = row - 1; cell <= row + 1; cell++)
        for (const index of cells[cell]) if (!isSeen[index] && isWithin(index, radius)) watcher.entered.push(index);
    }
    for (const index of watcher.entered) isSeen[index] = 1;
    watcher.seen.push(...watcher.entered);
  }

  private cellOf({ x, y }: { x: number; y: number }) {
    return (Math.floor(y / this.radius) + 1) * this.side + Math.floor(x / this.radius) + 1;
  }
}
