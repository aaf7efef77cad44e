import type { Vec2 } from "tickwire";
import type { Box } from "../game/tiles.js";
import type { Camera } from "./camera.js";
import { fill, hsl, type Pen, stroke } from "./paint.js";

/** The tops are drawn this much further from the camera than the feet, which makes the walls stand up. */
const PERSPECTIVE = 1.07;

export function drawWalls(pen: Pen, walls: readonly Box[], hue: number, { center, view }: Camera): void {
  const lift = ({ x, y }: Vec2): Vec2 => ({
    x: center.x + (x - center.x) * PERSPECTIVE,
    y: center.y + (y - center.y) * PERSPECTIVE,
  });
  const [flanks, fronts, tops] = [new Path2D(), new Path2D(), new Path2D()];
  const addFace = (path: Path2D, a: Vec2, b: Vec2): void => addPolygon(path, [a, b, lift(b), lift(a)]);

  for (const { min, max } of walls.filter((wall) => overlap(wall, view))) {
    const [topRight, bottomLeft] = [
      { x: max.x, y: min.y },
      { x: min.x, y: max.y },
    ];
    if (center.x < min.x) addFace(flanks, bottomLeft, min);
    if (center.x > max.x) addFace(flanks, topRight, max);
    if (center.y < min.y) addFace(fronts, min, topRight);
    if (center.y > max.y) addFace(fronts, max, bottomLeft);
    addPolygon(tops, [min, topRight, max, bottomLeft].map(lift));
  }

  fill(pen, fronts, hsl(hue, 70, 22));
  fill(pen, flanks, hsl(hue, 70, 30));
  // Filling after stroking covers the seams between boxes, and leaves one outline.
  stroke(pen, tops, hsl(hue, 100, 55, 0.2), 10);
  stroke(pen, tops, hsl(hue, 100, 68), 4);
  fill(pen, tops, hsl(228, 40, 15));
}

function addPolygon(path: Path2D, [first, ...rest]: readonly Vec2[]): void {
  path.moveTo(first.x, first.y);
  for (const { x, y } of rest) path.lineTo(x, y);
  path.closePath();
}

function overlap(a: Box, b: Box): boolean {
  return a.min.x < b.max.x && a.max.x > b.min.x && a.min.y < b.max.y && a.max.y > b.min.y;
}
