import { grown, type RowList } from "../../state/rows.js";

export const AXES = 3;
const CELLS_PER_RADIUS = 3;
const NOWHERE = -1;

/**
 * Points, counting-sorted into cells. The cell size follows the viewers' radius,
 * and cell coordinates wrap, so the world needs no bounds: far points that share a cell fail the
 * caller's exact test. Cells along x are adjacent, so a query reads a few long runs.
 */
export class Grid {
  private scale = 1;
  /** Cells along each axis: powers of two. */
  private readonly sizes = [1, 1, 1];
  /** Where each cell's points start. */
  private starts = new Int32Array(2);
  private cells = new Int32Array(0);
  private rows = new Int32Array(0);

  constructor(private readonly axes: number) {}

  build(coordinates: Float64Array, rowCount: number, typicalRadius: number): void {
    this.scale = CELLS_PER_RADIUS / typicalRadius;
    const cellCount = this.chooseSizes(coordinates, rowCount);
    if (cellCount + 2 > this.starts.length) this.starts = new Int32Array(cellCount + 2);
    if (rowCount > this.rows.length) {
      this.rows = grown(this.rows, rowCount);
      this.cells = new Int32Array(this.rows.length);
    }
    const { starts, cells, rows, scale } = this;
    const [width, height, depth] = this.sizes;
    starts.fill(0, 0, cellCount + 2);
    for (let row = 0, at = 0; row < rowCount; row++, at += AXES) {
      cells[row] = NOWHERE;
      if (Number.isNaN(coordinates[at])) continue;
      const x = Math.floor(coordinates[at] * scale) & (width - 1);
      const y = Math.floor(coordinates[at + 1] * scale) & (height - 1);
      const z = Math.floor(coordinates[at + 2] * scale) & (depth - 1);
      starts[(cells[row] = (z * height + y) * width + x) + 2]++;
    }
    for (let cell = 2; cell < cellCount + 2; cell++) starts[cell] += starts[cell - 1];
    for (let row = 0; row < rowCount; row++) if (cells[row] !== NOWHERE) rows[starts[cells[row] + 1]++] = row;
  }

  /** Adds the rows of each cell that the sphere touches. Without depth, z does not count. */
  collect(center: Float64Array, radius: number, usesDepth: boolean, found: RowList): void {
    const { scale, starts, rows } = this;
    const [width, height, depth] = this.sizes;

    // A hair more, so that rounding cannot lose a point on the rim.
    const reach = radius * scale * 1.0001;
    const centerY = center[1] * scale;
    const firstY = Math.floor(centerY - reach);
    const spanY = Math.floor(centerY + reach) - firstY + 1;
    const firstZ = Math.floor(center[2] * scale - reach);
    const spanZ = usesDepth ? Math.floor(center[2] * scale + reach) - firstZ + 1 : Infinity;
    for (let k = 0; k < depth && !(k >= spanZ); k++) {
      const z = spanZ < depth ? (firstZ + k) & (depth - 1) : k;
      for (let j = 0; j < height && !(j >= spanY); j++) {
        const isWrapped = !(spanY < height);
        const line = (z * height + (isWrapped ? j : (firstY + j) & (height - 1))) * width;
        const gap = isWrapped ? 0 : Math.max(0, firstY + j - centerY, centerY - (firstY + j + 1));
        const chord = Math.sqrt(Math.max(0, reach * reach - gap * gap));
        const firstX = Math.floor(center[0] * scale - chord);
        const spanX = Math.floor(center[0] * scale + chord) - firstX + 1;
        const from = spanX < width ? firstX & (width - 1) : 0;
        const to = from + (spanX < width ? spanX : width);
        found.append(rows, starts[line + from], starts[line + Math.min(to, width)]);
        if (to > width) found.append(rows, starts[line], starts[line + to - width]);
      }
    }
  }

  /** Enough cells to cover the points, but no more than about two for each. */
  private chooseSizes(coordinates: Float64Array, rowCount: number): number {
    const { sizes } = this;
    for (let axis = 0; axis < this.axes; axis++) {
      let min = Infinity;
      let max = -Infinity;
      for (let at = axis; at < rowCount * AXES; at += AXES) {
        if (coordinates[at] < min) min = coordinates[at];
        if (coordinates[at] > max) max = coordinates[at];
      }
      const cells = max > min ? (max - min) * this.scale + 2 : 1;
      sizes[axis] = 2 ** Math.min(24, Math.ceil(Math.log2(cells)));
    }
    while (sizes[0] * sizes[1] * sizes[2] > 2 * rowCount + 1) sizes[sizes.indexOf(Math.max(...sizes))] /= 2;
    return sizes[0] * sizes[1] * sizes[2];
  }
}
