import { type Entity, type FieldName, type FieldType, type Side, type Snapshot, t, type Vec3 } from "../index.js";
import { worldOf } from "./surroundings.js";
import { type Hit, plus, type Point, pointAlong, type Segment, toVec3 } from "./geometry.js";

/** Where a shot is, this many seconds after it left `origin`. Simulation and rendering both use it. */
export type Trajectory = (origin: Vec3, velocity: Vec3, seconds: number) => Vec3;

export const straight: Trajectory = plus;

export function withGravity(acceleration: Point): Trajectory {
  const gravity = toVec3(acceleration);
  return (origin, velocity, seconds) => straight(straight(origin, velocity, seconds), gravity, (seconds * seconds) / 2);
}

export interface Ballistics {
  /** Seconds until a shot that hit nothing expires. */
  readonly lifetime: number;
  /** The authority resolves hits by it. The shooter's client also runs it, to stop drawing a shot in time. */
  readonly raycast: Raycast;
  /** The default is `straight`. */
  readonly trajectory?: Trajectory;
  /** The wire types of points and velocities: a `t.vec2` or `t.vec3`. The default is `t.vec3()`. */
  readonly position?: FieldType<Point>;
  readonly velocity?: FieldType<Point>;
}

export function settled({
  lifetime,
  raycast,
  trajectory = straight,
  position = t.vec3(),
  velocity = t.vec3(),
}: Ballistics): Required<Ballistics> {
  if (!(lifetime > 0 && lifetime < Infinity))
    throw new RangeError(`A shot's lifetime must be above 0 seconds, not ${lifetime}`);
  if (typeof raycast !== "function") throw new TypeError("A shot needs a raycast function among its options");
  return { lifetime, raycast, trajectory, position, velocity };
}

/** What a shot passes through in one tick. */
export interface Ray extends Segment {
  readonly from: Vec3;
  readonly to: Vec3;
  /** The world or replica to look for targets in. */
  readonly world: Side;
  /** Undefined once it has despawned. */
  readonly shooter: Entity | undefined;
  /** A target's field. For hitscan and for drawing, that is as the shooter sees it. */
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

const readPresent: Ray["read"] = (target, field) => target[field] as never;

/** Sweeps a shot between two ages, in seconds. With an impact comes the age at which it happened. */
export function sweep(
  world: Side,
  { trajectory, raycast }: Required<Ballistics>,
  shot: Shot,
  fromAge: number,
  toAge: number,
): { readonly end: Vec3; readonly impact?: Impact; readonly age: number } {
  const [origin, velocity] = [toVec3(shot.origin), toVec3(shot.velocity)];
  const from = trajectory(origin, velocity, fromAge);
  const to = trajectory(origin, velocity, toAge);
  const impact = cast({ from, to, world, shooter: world.find(shot.shooterId), read: readPresent }, raycast);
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
  const impact = cast({ from: toVec3(from), to: toVec3(to), world: worldOf(shooter), shooter, read }, raycast);
  if (impact && shooter.net.hasStateAuthority) onHit(impact);
  return impact;
}
