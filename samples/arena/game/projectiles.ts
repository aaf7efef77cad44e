import { Synchronized, t } from "tickwire";
import { dataProjectile, type Hit, type Impact, type Ray, shotBuffer, transformProjectile } from "tickwire/gameplay";
import { actorsAround, explode, obstacles, strike } from "./combat.js";
import { MAP_SIZE } from "./tiles.js";
import { bearing, distance, nearest, polar, turnBetween, turnToward } from "./vector.js";

export const ROCKET_SPEED = 460;
export const BULLETS_PER_SECOND = 15;
const HOMING = { range: 420, halfAngle: 0.6, turnRate: 1.1 };

const wire = { position: t.vec2(t.float(0, MAP_SIZE.x, 0.25)), velocity: t.vec2(t.float(-1000, 1000, 1)) };

/** It steers, so no client can work out its path: its position goes out on every tick. */
@Synchronized({ position: "position" })
export class Rocket extends transformProjectile({ ...wire, lifetime: 1.6 }) {
  raycast(ray: Ray): Iterable<Hit | undefined> {
    return obstacles(this, ray);
  }

  onHit({ point, shooter }: Impact): void {
    explode(this, point, { shooter, cause: "rockets" });
  }

  override fixedUpdate(dt: number): void {
    this.home(dt);
    super.fixedUpdate(dt);
  }

  private home(dt: number): void {
    const heading = Math.atan2(this.velocity.y, this.velocity.x);
    const inSight = actorsAround(this).filter(
      ({ net, position }) =>
        net.id !== this.shooterId &&
        distance(this.position, position) < HOMING.range &&
        Math.abs(turnBetween(heading, bearing(this.position, position))) < HOMING.halfAngle,
    );
    const prey = nearest(this.position, inSight);
    if (!prey) return;
    const course = turnToward(heading, bearing(this.position, prey.position), HOMING.turnRate * dt);
    this.redirect(polar(course, ROCKET_SPEED));
  }
}

/** It flies straight, so it is sent once, as how it was fired. */
@Synchronized({ position: "origin" })
export class PlasmaBolt extends dataProjectile({ ...wire, lifetime: 1 }) {
  raycast(ray: Ray): Iterable<Hit | undefined> {
    return obstacles(this, ray);
  }

  onHit(impact: Impact): void {
    strike(impact, 18, "plasma");
  }
}

/** All of one fighter's bullets, with no entity for any of them. */
@Synchronized
export class Bullets extends shotBuffer({ ...wire, lifetime: 0.7, fireRate: BULLETS_PER_SECOND }) {
  raycast(ray: Ray): Iterable<Hit | undefined> {
    return obstacles(this, ray);
  }

  onHit(impact: Impact): void {
    strike(impact, 6, "chaingun");
  }
}
