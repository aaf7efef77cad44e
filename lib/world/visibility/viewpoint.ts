import { requireArgument } from "../../schema/field-type.js";
import type { Entity } from "../../state/entity.js";
import { AXES } from "./grid.js";
import type { Positions } from "./positions.js";

/** Coordinates in the order that a class's `position` names them. */
export type Point = { readonly x: number; readonly y: number; readonly z?: number } | readonly number[];

/** Where one peer looks from, and how far. */
export class Viewpoint {
  /** x, y and z. */
  readonly center = new Float64Array(AXES);
  /** Without depth, z does not count. */
  hasDepth: boolean;

  private constructor(
    readonly radius: number,
    private followed?: { readonly entity: Entity; readonly positions: Positions },
  ) {
    requireArgument(typeof radius === "number" && radius > 0, `A view's radius must be above 0, not ${radius}`);
    this.hasDepth = followed?.positions.hasDepth ?? false;
  }

  static at(point: Point, radius: number): Viewpoint {
    const view = new Viewpoint(radius);
    const [x, y, z] = "x" in point ? [point.x, point.y, point.z] : point;
    requireArgument(
      [x, y, z ?? 0].every(Number.isFinite),
      "viewFrom needs a point of finite numbers: { x, y } or { x, y, z }",
    );
    view.center.set([x!, y!, z ?? 0]);
    view.hasDepth = z !== undefined;
    return view;
  }

  static following(entity: Entity, positions: Positions, radius: number): Viewpoint {
    return new Viewpoint(radius, { entity, positions });
  }

  /** The view stays where a followed entity despawned. */
  refresh(): void {
    if (!this.followed) return;
    const { entity, positions } = this.followed;
    if (!positions.read(entity, this.center, 0)) this.center.fill(0)[0] = NaN;
    if (!entity.net.isSpawned) this.followed = undefined;
  }

  /** How many radii away a row is. */
  distanceTo({ coordinates, hasDepth }: Positions, row: number): number {
    const { center } = this;
    const dx = coordinates[row * AXES] - center[0];
    const dy = coordinates[row * AXES + 1] - center[1];
    const dz = hasDepth && this.hasDepth ? coordinates[row * AXES + 2] - center[2] : 0;
    return Math.sqrt(dx * dx + dy * dy + dz * dz) / this.radius || 0;
  }
}
