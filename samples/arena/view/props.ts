import type { Barrel } from "../game/barrel.js";
import { Medkit, type Pickup } from "../game/pickups.js";
import { circle, drawAt, fill, glow, hsl, type Pen, stroke } from "./paint.js";

export const BARREL_HUE = 8;
const CASE = new Path2D("M0 -17 15 -8.5 15 8.5 0 17 -15 8.5 -15 -8.5Z");
const MEDKIT = { hue: 140, icon: new Path2D("M-3 -8h6v5h5v6h-5v5h-6v-5h-5v-6h5Z") };
const AMMO_BOX = { hue: 48, icon: new Path2D("M-8 7v-10l2 -4 2 4v10Z M-2 7v-10l2 -4 2 4v10Z M4 7v-10l2 -4 2 4v10Z") };
const FLAME = new Path2D("M0 -8C2 -4 6 -2 6 2A6 6 0 0 1 -6 2C-6 0 -4 -2 -3 -3L-2 0C0 -2 -1 -5 0 -8Z");

export function drawPickup(pen: Pen, pickup: Pickup, seconds: number): void {
  const { hue, icon } = pickup instanceof Medkit ? MEDKIT : AMMO_BOX;
  const { position, isStocked } = pickup;
  if (isStocked) glow(pen, position, 50, hue, 0.35 + 0.12 * Math.sin(seconds * 4));
  drawAt(pen, position, 0, () => {
    pen.globalAlpha = isStocked ? 1 : 0.2;
    fill(pen, CASE, hsl(hue, 60, 12));
    stroke(pen, CASE, hsl(hue, 90, 60), 1.5);
    if (isStocked) fill(pen, icon, hsl(hue, 100, 75));
  });
}

export function drawBarrel(pen: Pen, { position, radius }: Barrel): void {
  glow(pen, position, 40, BARREL_HUE, 0.3);
  fill(pen, circle(position, radius), hsl(BARREL_HUE, 65, 20));
  stroke(pen, circle(position, radius), hsl(BARREL_HUE, 95, 60), 2.5);
  drawAt(pen, position, 0, () => fill(pen, FLAME, hsl(35, 100, 65)));
}
