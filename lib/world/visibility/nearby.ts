import { RowList, RowSet } from "../../state/rows.js";
import { AXES } from "./grid.js";
import type { Positions } from "./positions.js";
import type { Viewpoint } from "./viewpoint.js";

/** An entity that is in view stays so up to this many radii away. */
const HYSTERESIS = 1.1;

const candidates = new RowList();
const scratch = new RowSet();

/**
 * The rows of one table that are near one peer. To come or go, a row must cross the band between the
 * radius and its hysteresis. So until the peer and the fastest row have together moved the band's width,
 * only the rows in the band need another look, and those that jumped.
 */
export class Nearby {
  /** Its user may add rows, and calls `forget` when one should no longer be there. */
  readonly rows = new RowSet();
  private readonly band = new RowList();
  /** A row that jumps about within the band is listed again each time. */
  private bandLimit = 0;
  /** What is left of the band's width since the last survey. */
  private slack = 0;
  private x = 0;
  private y = 0;
  private z = 0;
  private radius = 0;
  private usesDepth = false;

  constructor(private readonly positions: Positions) {}

  /** Call once a tick, after the positions are refreshed. */
  update(viewpoint: Viewpoint | undefined, wasVisible: RowSet): void {
    const { positions, band, rows } = this;
    if (!viewpoint) {
      this.forget();
      return rows.clear();
    }
    const { center, radius, hasDepth } = viewpoint;
    const usesDepth = hasDepth && positions.hasDepth;
    const isSameView = radius === this.radius && usesDepth === this.usesDepth;
    this.slack -= positions.longestStep + lengthOf(center[0] - this.x, center[1] - this.y, center[2] - this.z);
    this.x = center[0];
    this.y = center[1];
    this.z = center[2];
    this.radius = radius;
    this.usesDepth = usesDepth;
    candidates.length = 0;
    if (wasVisible !== rows) this.startFrom(wasVisible);
    if (isSameView && this.slack > 0 && band.length <= this.bandLimit) {
      candidates.append(band.rows, 0, band.length);
      candidates.append(positions.jumped.rows, 0, positions.jumped.length);
      return this.examine(rows);
    }
    candidates.length = 0;
    positions.grid.collect(center, radius * HYSTERESIS, usesDepth, candidates);
    scratch.copy(rows);
    rows.clear();
    this.examine(scratch);
    // A hair less, so that rounding cannot lose a row.
    this.slack = radius * (HYSTERESIS - 1) * 0.999;
    this.bandLimit = 2 * band.length + 64;
  }

  /** Has the next update survey every row. */
  forget(): void {
    this.slack = 0;
  }

  /** The band keeps just what was in view. Otherwise where a row was while it was hidden would show. */
  private startFrom(wasVisible: RowSet): void {
    scratch.copyDifference(this.rows, wasVisible);
    candidates.fill(scratch, this.positions.rowWords);
    this.rows.copy(wasVisible);
  }

  /** Decides the candidates, and makes the band those of them that are in it. No branches: none could be predicted. */
  private examine(previous: RowSet): void {
    const { coordinates, rowWords } = this.positions;
    const { rows, length } = candidates;
    const { x, y, z, radius, usesDepth } = this;
    const inner = radius * radius;
    const outer = inner * HYSTERESIS * HYSTERESIS;
    const before = previous.reserve(rowWords);
    const near = this.rows.reserve(rowWords);
    let count = 0;
    for (let i = 0; i < length; i++) {
      const row = rows[i];
      const at = Math.imul(row, AXES);
      const dx = coordinates[at] - x;
      const dy = coordinates[(at + 1) | 0] - y;
      const dz = usesDepth ? coordinates[(at + 2) | 0] - z : 0;
      const distance = dx * dx + dy * dy + dz * dz;
      const isInside = +(distance <= inner);
      const isInBand = +(distance <= outer) ^ isInside;
      const isNear = isInside | (isInBand & (before[row >> 5] >>> row));
      near[row >> 5] = (near[row >> 5] & ~(1 << row)) | (isNear << row);
      rows[count] = row;
      count = (count + isInBand) | 0;
    }
    this.band.length = 0;
    this.band.append(rows, 0, count);
  }
}

function lengthOf(x: number, y: number, z: number): number {
  return Math.sqrt(x * x + y * y + z * z);
}
