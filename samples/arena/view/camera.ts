import type { Vec2 } from "tickwire";
import { INTEREST_RADIUS } from "../game/schema.js";
import { type Box, MAP_SIZE } from "../game/tiles.js";

/** From the centre to a corner, whatever the window's size: things are sent before they come into view. */
const VIEW_RADIUS = INTEREST_RADIUS * 0.88;

export class Camera {
  center: Vec2 = { x: MAP_SIZE.x / 2, y: MAP_SIZE.y / 2 };

  /** CSS pixels for each unit of the world. */
  get zoom(): number {
    return Math.hypot(innerWidth, innerHeight) / 2 / VIEW_RADIUS;
  }

  get view(): Box {
    return { min: this.toWorld({ x: 0, y: 0 }), max: this.toWorld({ x: innerWidth, y: innerHeight }) };
  }

  toWorld({ x, y }: Vec2): Vec2 {
    const { center, zoom } = this;
    return { x: center.x + (x - innerWidth / 2) / zoom, y: center.y + (y - innerHeight / 2) / zoom };
  }
}
