export {
  hitscan,
  type Impact,
  type Ray,
  type Raycast,
  type Shot,
  straight,
  type Trajectory,
  withGravity,
} from "./ballistics.js";
export { fire } from "./fire.js";
export { type Hit, hitBox, hitSphere, type Point } from "./geometry.js";
export { NetworkTransform2D, NetworkTransform3D } from "./network-transform.js";
export { dataProjectile, type Projectile, type TransformProjectile, transformProjectile } from "./projectile.js";
export { type ShotBuffer, shotBuffer } from "./shot-buffer.js";
export { type ShotRenderer, ShotVisuals } from "./shot-visuals.js";
export { TickTimer } from "./tick-timer.js";
