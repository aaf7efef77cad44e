import type { Timeline, Vec2 } from "tickwire";
import { type ShotRenderer, ShotVisuals } from "tickwire/gameplay";
import { BLAST_RADIUS } from "../game/combat.js";
import { Bullets, PlasmaBolt, Rocket } from "../game/projectiles.js";
import { ahead, bearing, distance } from "../game/vector.js";
import type { Effects } from "./effects.js";
import { drawAt, fill, glow, hsl, line, type Pen, WEAPON_HUES } from "./paint.js";

const ROCKET = new Path2D("M11 0 5 -4 -5 -4 -10 -8 -8 0 -10 8 -5 4 5 4Z");

/** All that is kept of a shot between frames. */
interface Trace {
  flown: number;
}

interface Look {
  draw(at: Vec2, heading: number, trace: Trace): void;
  burst(at: Vec2): void;
}

/** Draws the three kinds of projectile. However a shot replicates, it is drawn the same way. */
export function shotVisuals(pen: Pen, timeline: Timeline, effects: Effects): ShotVisuals<Trace>[] {
  const rocket: Look = {
    draw(at, heading) {
      effects.smoke(ahead(at, heading, -12));
      glow(pen, ahead(at, heading, -12), 42, WEAPON_HUES.rockets, 1);
      drawAt(pen, at, heading, () => fill(pen, ROCKET, "#fff1e6"));
    },
    burst: (at) => effects.explosion(at, WEAPON_HUES.rockets, BLAST_RADIUS),
  };
  const streak = (hue: number, length: number, width: number): Look => ({
    draw(at, heading, { flown }) {
      const tail = Math.min(length, flown);
      glow(pen, at, width * 7, hue, 0.8);
      line(pen, ahead(at, heading, -tail), at, hsl(hue, 100, 60, 0.45), width);
      line(pen, ahead(at, heading, -tail / 3), at, hsl(hue, 100, 88), width);
    },
    burst(at) {
      effects.flash(at, hue, width * 11);
      effects.sparks(at, hue, width * 2, 36);
    },
  });
  return [
    new ShotVisuals(timeline, Rocket, rendererFor(rocket)),
    new ShotVisuals(timeline, PlasmaBolt, rendererFor(streak(WEAPON_HUES.plasma, 34, 6))),
    new ShotVisuals(timeline, Bullets, rendererFor(streak(WEAPON_HUES.chaingun, 40, 2.5))),
  ];
}

function rendererFor(look: Look): ShotRenderer<Trace> {
  return {
    create: () => ({ flown: 0 }),
    place(trace, position, previous, { velocity }) {
      const step = distance(previous, position);
      trace.flown += step;
      look.draw(position, step > 0 ? bearing(previous, position) : Math.atan2(velocity.y, velocity.x), trace);
    },
    release(trace, impact) {
      trace.flown = 0;
      if (impact) look.burst(impact);
    },
  };
}
