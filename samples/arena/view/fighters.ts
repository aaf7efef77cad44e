import type { Timeline, Vec2 } from "tickwire";
import { MAX_HEALTH } from "../game/actor.js";
import type { Fighter } from "../game/fighter.js";
import { Player } from "../game/player.js";
import { ahead, bearing } from "../game/vector.js";
import { circle, drawAt, fill, glow, hsl, line, type Pen, stroke, WEAPON_HUES } from "./paint.js";

const PLAYER_HULL = new Path2D("M19 0 4 -9 -4 -19 -15 -17 -9 -6 -14 0 -9 6 -15 17 -4 19 4 9Z");
const BOT_HULL = new Path2D("M15 -9 3 -17 -10 -15 -17 -6 -17 6 -10 15 3 17 15 9 7 5 7 -5Z");
const BEAM_SECONDS = 0.45;

export function hueOf({ contestant }: Fighter): number {
  return contestant?.hue ?? 0;
}

/** `render` gives predicted values for this client's fighter and interpolated ones for the rest. */
export function drawFighter(pen: Pen, timeline: Timeline, fighter: Fighter): void {
  if (timeline.render(fighter, "health") === 0) return;
  const at = timeline.render(fighter, "position");
  const rotation = timeline.render(fighter, "rotation");
  const weaponHue = WEAPON_HUES[timeline.render(fighter, "weapon")];
  const hue = hueOf(fighter);
  const hull = fighter instanceof Player ? PLAYER_HULL : BOT_HULL;

  glow(pen, at, 70, hue, 0.4);
  glow(pen, ahead(at, rotation, -18), 15 + Math.random() * 4, hue, 1);
  if (fighter.net.hasInputAuthority) {
    stroke(pen, circle(at, 28), "#fff5", 1.5);
    line(pen, ahead(at, rotation, 36), ahead(at, rotation, 120), hsl(weaponHue, 100, 70, 0.25), 1.5);
  }
  drawAt(pen, at, rotation, () => {
    fill(pen, hull, hsl(hue, 55, 22));
    stroke(pen, hull, hsl(hue, 100, 70), 2);
    line(pen, { x: 0, y: 0 }, { x: 24, y: 0 }, "#0a0e1a", 7);
    line(pen, { x: 0, y: 0 }, { x: 24, y: 0 }, hsl(weaponHue, 100, 72), 3.5);
    fill(pen, circle({ x: -2, y: 0 }, 5.5), hsl(hue, 100, 90));
  });
}

export function drawNameplate(pen: Pen, timeline: Timeline, fighter: Fighter): void {
  const health = timeline.render(fighter, "health");
  if (health === 0 || fighter.net.hasInputAuthority) return;
  const color = hsl(hueOf(fighter), 100, 78);
  drawAt(pen, timeline.render(fighter, "position"), 0, () => {
    const bar = (share: number): [Vec2, Vec2] => [
      { x: -18, y: -29 },
      { x: -18 + 36 * share, y: -29 },
    ];
    line(pen, ...bar(1), "#000a", 5);
    line(pen, ...bar(health / MAX_HEALTH), color, 3);
    pen.font = "600 12px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.fillStyle = color;
    pen.fillText(fighter.contestant?.name ?? "", 0, -37);
  });
}

/** The beam is a field, so its shooter sees it at once by prediction, and the others in step with the shooter. */
export function drawBeam(pen: Pen, timeline: Timeline, fighter: Fighter): void {
  const { tick, from, to } = timeline.render(fighter, "beam");
  const age = Math.max(0, timeline.timeOf(fighter) - tick) * timeline.replica.deltaTime;
  if (tick === 0 || age >= BEAM_SECONDS) return;
  const strength = 1 - age / BEAM_SECONDS;
  const muzzle = ahead(from, bearing(from, to), fighter.radius);
  line(pen, muzzle, to, hsl(WEAPON_HUES.railgun, 100, 55, 0.25 * strength), 16 * strength);
  line(pen, muzzle, to, hsl(WEAPON_HUES.railgun, 100, 65, strength), 6 * strength);
  line(pen, muzzle, to, hsl(WEAPON_HUES.railgun, 100, 97, strength), 2.5 * strength);
  glow(pen, muzzle, 40, WEAPON_HUES.railgun, strength);
  glow(pen, to, 70, WEAPON_HUES.railgun, strength);
}
