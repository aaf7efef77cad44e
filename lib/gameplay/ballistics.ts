import { type Entity, type FieldName, type FieldType, type Snapshot, t, type Vec3 } from "../index.js";
import { type Hit, type Point, pointAlong, type Segment, toVec3 } from "./geometry.js";

/** Where a shot is, this many seconds after it left `origin`. Simulation and rendering both use it. */
export type Trajectory = (origin: Vec3, velocity: Vec3, seconds: number) => Vec3;

export const straight: Trajectory = (origin, velocity, seconds) => ({
  x: origin.x + velocity.x * seconds,
  y: origin.y + velocity.y * seconds,
  z: origin.z + velocity.z * seconds,
});

export function withGravity(acceleration: Point): Trajectory {
  const gravity = toVec3(acceleration);
  return (origin, velocity, seconds) => straight(straight(origin, velocity, seconds), gravity, (seconds * seconds) / 2);
}

export interface Ballistics {
  /** Seconds until a shot that hit nothing expires. */
  readonly lifetime: number;
  /** The default is `straight`. */
  readonly trajectory?: Trajectory;
  /** The wire types of points and velocities: a `t.vec2` or `t.vec3`. The default is `t.vec3()`. */
  readonly position?: FieldType<Point>;
  readonly velocity?: FieldType<Point>;
}

export function settled({
  lifetime,
  trajectory = straight,
  position = t.vec3(),
  velocity = t.vec3(),
}: Ballistics): Required<Ballistics> {
  if (!(lifetime > 0 && lifetime < Infinity))
    throw new RangeError(`A shot's lifetime must be above 0 seconds, not ${lifetime}`);
  return { lifetime, trajectory, position, velocity };
}

/** What a shot passes through in one tick. */
export interface Ray extends Segment {
  /** Undefined once it has despawned. */
  readonly shooter: Entity | undefined;
  /** A target's field. For hitscan, that is as the shooter saw it. */
  read<E extends Entity, K extends FieldName<E>>(this: void, target: E, field: K): Snapshot<E[K]>;
}

/** Everything that the ray meets, in any order. The nearest that is not the shooter's own counts. */
export type Raycast = (ray: Ray) => Iterable<Hit | undefined>;

export interface Impact {
  readonly point: Vec3;
  readonly target: Entity | undefined;
  readonly shooter: Entity | undefined;
}

export interface Shot {
  readonly shooterId: number;
  readonly fireTick: number;
  readonly origin: Point;
  readonly velocity: Point;
}

/** The one swept test. */
export function cast(ray: Ray, raycast: Raycast): (Impact & Hit) | undefined {
  const { shooter } = ray;
  let nearest: Hit | undefined;
  for (const hit of raycast(ray)) {
    if (hit && (!nearest || hit.fraction < nearest.fraction) && !isPartOf(hit.target, shooter)) nearest = hit;
  }
  return (
    nearest && { fraction: nearest.fraction, point: pointAlong(ray, nearest.fraction), target: nearest.target, shooter }
  );
}

function isPartOf(entity: Entity | undefined, whole: Entity | undefined): boolean {
  return entity !== undefined && (entity === whole || isPartOf(entity.net.parent, whole));
}

/** The entity that resolves shots: a projectile, or a buffer of them. */
export interface Resolver extends Entity {
  readonly ballistics: Required<Ballistics>;
  raycast: Raycast;
}

const readPresent: Ray["read"] = (target, field) => target[field] as never;

/** Sweeps a shot between two ages, in seconds. With an impact comes the age at which it happened. */
export function sweep(
  resolver: Resolver,
  shot: Shot,
  fromAge: number,
  toAge: number,
): { readonly end: Vec3; readonly impact?: Impact; readonly age: number } {
  const { trajectory } = resolver.ballistics;
  const [origin, velocity] = [toVec3(shot.origin), toVec3(shot.velocity)];
  const from = trajectory(origin, velocity, fromAge);
  const to = trajectory(origin, velocity, toAge);
  const shooter = resolver.net.world?.find(shot.shooterId);
  const impact = cast({ from, to, shooter, read: readPresent }, (ray) => resolver.raycast(ray));
  return impact
    ? { end: impact.point, impact, age: fromAge + (toAge - fromAge) * impact.fraction }
    : { end: to, age: toAge };
}

export interface Hitscan {
  readonly from: Point;
  readonly to: Point;
  readonly raycast: Raycast;
  /** Runs only where the shooter has state authority. */
  readonly onHit: (impact: Impact) => void;
}

/** Resolves a shot at once, against the world as the shooter saw it. Every side gets the impact, to draw. */
export function hitscan(shooter: Entity, { from, to, raycast, onHit }: Hitscan): Impact | undefined {
  const read: Ray["read"] = (target, field) => shooter.net.seen(target, field);
  const impact = cast({ from: toVec3(from), to: toVec3(to), shooter, read }, raycast);
  if (impact && shooter.net.hasStateAuthority) onHit(impact);
  return impact;
}
