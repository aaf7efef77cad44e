import { Synchronized, t } from "tickwire";
import { dataProjectile, type Impact, shotBuffer, transformProjectile } from "tickwire/gameplay";
import { actorsIn, explode, obstacles, strike } from "./combat.js";
import { MAP_SIZE } from "./tiles.js";
import { bearing, distance, nearest, polar, turnBetween, turnToward } from "./vector.js";

export const ROCKET_SPEED = 460;
export const BULLETS_PER_SECOND = 15;
const HOMING = { range: 420, halfAngle: 0.6, turnRate: 1.1 };

const common = {
  raycast: obstacles,
  position: t.vec2(t.float(0, MAP_SIZE.x, 0.25)),
  velocity: t.vec2(t.float(-1000, 1000, 1)),
};

/** It steers, so no client can work out its path: its position goes out on every tick. */
@Synchronized({ position: "position" })
export class Rocket extends transformProjectile({ ...common, lifetime: 1.6 }) {
  onHit({ point, shooter }: Impact): void {
    explode(this, point, { shooter, cause: "rockets" });
  }

  override fixedUpdate(dt: number): void {
    this.home(dt);
    super.fixedUpdate(dt);
  }

  private home(dt: number): void {
    const heading = Math.atan2(this.velocity.y, this.velocity.x);
    const inSight = actorsIn(this.net.world!).filter(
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
export class PlasmaBolt extends dataProjectile({ ...common, lifetime: 1 }) {
  onHit(impact: Impact): void {
    strike(impact, 18, "plasma");
  }
}

/** All of one fighter's bullets, with no entity for any of them. */
@Synchronized
export class Bullets extends shotBuffer({ ...common, lifetime: 0.7, fireRate: BULLETS_PER_SECOND }) {
  onHit(impact: Impact): void {
    strike(impact, 6, "chaingun");
  }
}
