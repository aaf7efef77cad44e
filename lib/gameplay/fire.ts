import { Subject } from "rxjs";
import type { Entity, Side } from "../index.js";
import type { Shot } from "./ballistics.js";
import { type Point, toVec3 } from "./geometry.js";
import { type Projectile, TransformProjectile } from "./projectile.js";
import { ShotBuffer } from "./shot-buffer.js";
import { worldOf } from "./surroundings.js";

/** A class of projectile, or one buffer. */
export type Weapon = (new () => Projectile) | ShotBuffer;

export interface PredictedShot extends Shot {
  readonly weapon: Weapon;
}

const predictedShots = new WeakMap<Side, Subject<PredictedShot>>();

export function predictedShotsOf(side: Side): Subject<PredictedShot> {
  if (!predictedShots.has(side)) predictedShots.set(side, new Subject());
  return predictedShots.get(side)!;
}

/**
 * Fires a shot. Call it from the shooter's `fixedUpdate`: the authority makes the real shot, and an
 * owner that predicts the shooter shows one at once, which merges with the real one when that comes.
 */
export function fire(weapon: Weapon, shooter: Entity, origin: Point, velocity: Point): void {
  const world = worldOf(shooter);
  const { id: shooterId, tick: fireTick, hasStateAuthority, hasInputAuthority, isReplaying } = shooter.net;

  const shot = { shooterId, fireTick, origin: toVec3(origin), velocity: toVec3(velocity) };
  const isBuffer = weapon instanceof ShotBuffer;
  if (!(isBuffer ? weapon.net.hasStateAuthority : hasStateAuthority)) {
    if (!hasInputAuthority || hasStateAuthority)
      throw new Error(`This side has no authority to fire for ${shooter.net.type} #${shooterId}`);
    if (!isReplaying) predictedShotsOf(world).next({ ...shot, weapon });
  } else if (isBuffer) {
    weapon.add(shot);
  } else {
    world.spawn(weapon, (projectile) => {
      Object.assign(projectile, shot);
      if (projectile instanceof TransformProjectile) projectile.position = toVec3(origin);
    });
  }
}
