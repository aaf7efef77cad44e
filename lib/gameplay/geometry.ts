import type { Entity, Vec3 } from "../index.js";

/** In 2D, leave `z` out. */
export interface Point {
  x: number;
  y: number;
  z?: number;
}

export interface Segment {
  readonly from: Point;
  readonly to: Point;
}

export interface Hit {
  /** How far along the segment, from 0 to 1. */
  readonly fraction: number;
  /** Undefined for scenery. */
  readonly target?: Entity | undefined;
}

export function toVec3({ x, y, z = 0 }: Point): Vec3 {
  return { x, y, z };
}

/** `base + step * times`. */
export function plus(base: Vec3, step: Vec3, times: number): Vec3 {
  return { x: base.x + step.x * times, y: base.y + step.y * times, z: base.z + step.z * times };
}

export function pointAlong({ from, to }: { readonly from: Vec3; readonly to: Vec3 }, fraction: number): Vec3 {
  return {
    x: from.x + (to.x - from.x) * fraction,
    y: from.y + (to.y - from.y) * fraction,
    z: from.z + (to.z - from.z) * fraction,
  };
}

/** Where a segment first meets a sphere, or in 2D a circle. */
export function hitSphere({ from, to }: Segment, center: Point, radius: number, target?: Entity): Hit | undefined {
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  const dz = (to.z ?? 0) - (from.z ?? 0);
  const x = from.x - center.x;
  const y = from.y - center.y;
  const z = (from.z ?? 0) - (center.z ?? 0);
  const outside = x * x + y * y + z * z - radius * radius;
  if (outside <= 0) return { fraction: 0, target };
  const approach = -(x * dx + y * dy + z * dz);
  const lengthSquared = dx * dx + dy * dy + dz * dz;
  const fraction = (approach - Math.sqrt(approach * approach - lengthSquared * outside)) / lengthSquared;
  return fraction >= 0 && fraction <= 1 ? { fraction, target } : undefined;
}

/** Where a segment first meets an axis-aligned box. With no `z`, the box has every depth. */
export function hitBox({ from, to }: Segment, min: Point, max: Point, target?: Entity): Hit | undefined {
  let enter = 0;
  let leave = 1;
  for (const axis of ["x", "y", "z"] as const) {
    const start = from[axis] ?? 0;
    const low = (min[axis] ?? -Infinity) - start;
    const high = (max[axis] ?? Infinity) - start;
    const step = (to[axis] ?? 0) - start;
    if (step === 0 && (low > 0 || high < 0)) return undefined;
    if (step === 0) continue;
    enter = Math.max(enter, Math.min(low / step, high / step));
    leave = Math.min(leave, Math.max(low / step, high / step));
  }
  return enter <= leave ? { fraction: enter, target } : undefined;
}
