import type { Timeline, Vec2 } from "tickwire";
import { Fighter } from "../game/fighter.js";
import { INTEREST_RADIUS } from "../game/schema.js";
import { type Box, MAP_SIZE } from "../game/tiles.js";
import { hueOf } from "./fighters.js";
import { circle, fill, hsl, type Pen, stroke } from "./paint.js";

/** Shows every fighter that the replica holds. The far ones are missing because they were never sent. */
export function drawMinimap(pen: Pen, timeline: Timeline, walls: readonly Box[], hue: number, center: Vec2): void {
  const scale = pen.canvas.width / MAP_SIZE.x;
  pen.reset();
  pen.scale(scale, scale);
  fill(pen, circle(center, INTEREST_RADIUS), hsl(hue, 90, 60, 0.12));
  stroke(pen, circle(center, INTEREST_RADIUS), hsl(hue, 90, 70, 0.6), 12);
  const footprint = new Path2D();
  for (const { min, max } of walls) footprint.rect(min.x, min.y, max.x - min.x, max.y - min.y);
  fill(pen, footprint, hsl(hue, 50, 55, 0.5));
  for (const fighter of timeline.replica.of(Fighter)) {
    const color = fighter.net.hasInputAuthority ? "#fff" : hsl(hueOf(fighter), 100, 68);
    if (fighter.isAlive) fill(pen, circle(timeline.render(fighter, "position"), 36), color);
  }
}
