import type { Entity, Side, Vec2 } from "tickwire";
import { type Hit, hitBox, hitSphere, type Impact, type Ray } from "tickwire/gameplay";
import { Actor, type Attack } from "./actor.js";
import { Level } from "./level.js";
import { distance } from "./vector.js";
import type { Cause } from "./weapon-names.js";

export const BLAST_RADIUS = 110;
const BLAST_DAMAGE = 60;

export function actorsIn(world: Side): Actor[] {
  return [...world.of(Actor)].filter(({ isAlive }) => isAlive);
}

/** The raycast of all four weapons. For the railgun, `ray.read` looks back to what the shooter saw. */
export function* obstacles(ray: Ray): Iterable<Hit | undefined> {
  for (const { min, max } of Level.in(ray.world).walls) yield hitBox(ray, min, max);
  for (const actor of actorsIn(ray.world)) yield hitSphere(ray, ray.read(actor, "position"), actor.radius, actor);
}

export function strike({ target, shooter }: Impact, amount: number, cause: Cause): void {
  if (target instanceof Actor) target.damage(amount, { shooter, cause });
}

/** Hurts everything near but the shooter, less towards the rim. */
export function explode(source: Entity, center: Vec2, attack: Attack): void {
  for (const actor of actorsIn(source.net.world!)) {
    const gap = Math.max(0, distance(center, actor.position) - actor.radius);
    if (gap < BLAST_RADIUS && actor !== attack.shooter) actor.damage(BLAST_DAMAGE * (1 - gap / BLAST_RADIUS), attack);
  }
}
