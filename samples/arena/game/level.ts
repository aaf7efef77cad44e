import { Entity, type Side, Synchronized, type Vec2 } from "tickwire";
import { hitBox } from "tickwire/gameplay";
import type { Box } from "./tiles.js";
import { ahead, bearing, clamp, distance } from "./vector.js";

/** The fixed geometry of a round. Each side fills in its own from the map, so none of it is sent. */
@Synchronized
export class Level extends Entity {
  walls: readonly Box[] = [];
  spawnPads: readonly Vec2[] = [];

  static in(world: Side): Level {
    const [level] = world.of(Level);
    return level;
  }

  /** Where a circle ends up when it tries to move by `step`, sliding along the walls that it meets. */
  slide(from: Vec2, step: Vec2, radius: number): Vec2 {
    // Strides shorter than the radius keep the centre out of the walls, so the way back out is known.
    const strides = Math.ceil(Math.hypot(step.x, step.y) / (radius / 2));
    let at = from;
    for (let i = 0; i < strides; i++) {
      at = { x: at.x + step.x / strides, y: at.y + step.y / strides };
      for (const { min, max } of this.walls) {
        const closest = { x: clamp(at.x, min.x, max.x), y: clamp(at.y, min.y, max.y) };
        if (distance(closest, at) < radius) at = ahead(closest, bearing(closest, at), radius);
      }
    }
    return at;
  }

  isClear(from: Vec2, to: Vec2): boolean {
    return !this.walls.some(({ min, max }) => hitBox({ from, to }, min, max));
  }
}
