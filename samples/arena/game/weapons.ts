import { t, type ValueOf } from "tickwire";
import { fire, hitscan } from "tickwire/gameplay";
import type { Actor } from "./actor.js";
import { obstacles, strike } from "./combat.js";
import { type Bullets, BULLETS_PER_SECOND, PlasmaBolt, Rocket, ROCKET_SPEED } from "./projectiles.js";
import { ahead, polar, rounded } from "./vector.js";
import type { WeaponName } from "./weapon-names.js";

const RAILGUN_RANGE = 700;
const CHAINGUN_SPREAD = 0.06;

/** A railgun's last shot. It is in whole numbers, which rendering never blends with the shot before. */
export const beamType = t.struct({ tick: t.uint32(), from: t.vec2(t.int16()), to: t.vec2(t.int16()) });
export type Beam = ValueOf<typeof beamType>;

export interface Shooter extends Actor {
  readonly bullets: Bullets | undefined;
  beam: Beam;
}

export interface Weapon {
  readonly ammoCost: number;
  readonly secondsPerShot: number;
  /** Runs on the world, and ahead of it on the shooter's own client. */
  shoot(shooter: Shooter): void;
}

export const WEAPONS: Record<WeaponName, Weapon> = {
  rockets: {
    ammoCost: 10,
    secondsPerShot: 0.7,
    shoot: (shooter) => fire(Rocket, shooter, shooter.position, polar(shooter.rotation, ROCKET_SPEED)),
  },
  plasma: {
    ammoCost: 3,
    secondsPerShot: 0.2,
    shoot: (shooter) => fire(PlasmaBolt, shooter, shooter.position, polar(shooter.rotation, 680)),
  },
  chaingun: {
    ammoCost: 1,
    secondsPerShot: 1 / BULLETS_PER_SECOND,
    shoot(shooter) {
      // The spread comes from the tick and not from chance, so that both sides fire the same bullet.
      const angle = shooter.rotation + Math.sin(shooter.net.tick * 2.1) * CHAINGUN_SPREAD;
      if (shooter.bullets) fire(shooter.bullets, shooter, shooter.position, polar(angle, 950));
    },
  },
  railgun: {
    ammoCost: 12,
    secondsPerShot: 0.9,
    shoot(shooter) {
      const from = shooter.position;
      const reach = ahead(from, shooter.rotation, RAILGUN_RANGE);
      const impact = hitscan(shooter, {
        from,
        to: reach,
        raycast: obstacles,
        onHit: (hit) => strike(hit, 45, "railgun"),
      });
      shooter.beam = { tick: shooter.net.tick, from: rounded(from), to: rounded(impact?.point ?? reach) };
    },
  },
};
