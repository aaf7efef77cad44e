import type { Vec2 } from "tickwire";
import type { ArenaMap } from "../game/maps.js";
import { MAP_SIZE, spotsOf, TILE, wallsOf } from "../game/tiles.js";
import { blankPen, circle, drawAt, fill, hsl, type Pen, stroke } from "./paint.js";

const ORIGIN = { x: 0, y: 0 };
const CHEVRON = new Path2D("M9 -6 15 0 9 6");

/** The ground, painted once for each round. It keeps the marks of the fight. */
export class Floor {
  private readonly pen = blankPen(MAP_SIZE);

  constructor(private readonly map: ArenaMap) {
    this.paintPlates();
    this.paintEmblem();
    for (const pad of spotsOf(map, "s")) this.paintPad(pad);
    this.paintWallLight();
  }

  draw(pen: Pen): void {
    pen.drawImage(this.pen.canvas, 0, 0);
  }

  scorch(at: Vec2, radius: number): void {
    const soot = this.pen.createRadialGradient(at.x, at.y, 0, at.x, at.y, radius);
    soot.addColorStop(0, "#0008");
    soot.addColorStop(1, "#0000");
    this.pen.fillStyle = soot;
    this.pen.fill(circle(at, radius));
  }

  private paintPlates(): void {
    const { pen, map } = this;
    pen.fillStyle = hsl(map.hue, 40, 13);
    pen.fillRect(0, 0, MAP_SIZE.x, MAP_SIZE.y);
    for (let x = 0; x < MAP_SIZE.x; x += TILE) {
      for (let y = 0; y < MAP_SIZE.y; y += TILE) {
        pen.fillStyle = hsl(225, 36, 8 + Math.random() * 1.8);
        pen.fillRect(x + 1, y + 1, TILE - 1, TILE - 1);
        pen.fillStyle = hsl(map.hue, 60, 28);
        pen.fillRect(x - 1, y - 1, 3, 3);
        pen.fillStyle = "#0005";
        if (Math.random() < 0.06) for (let slat = 14; slat < 44; slat += 7) pen.fillRect(x + 13, y + slat, 30, 3);
      }
    }
  }

  private paintEmblem(): void {
    const { pen, map } = this;
    drawAt(pen, { x: MAP_SIZE.x / 2, y: MAP_SIZE.y / 2 }, 0, () => {
      stroke(pen, circle(ORIGIN, 150), hsl(map.hue, 90, 60, 0.25), 2);
      stroke(pen, circle(ORIGIN, 420), hsl(map.hue, 90, 60, 0.12), 2);
      pen.setLineDash([30, 14]);
      stroke(pen, circle(ORIGIN, 133), hsl(map.hue, 90, 60, 0.1), 16);
    });
  }

  private paintPad(at: Vec2): void {
    const { pen, map } = this;
    fill(pen, circle(at, 24), hsl(map.hue, 80, 50, 0.08));
    stroke(pen, circle(at, 24), hsl(map.hue, 80, 60, 0.3), 1.5);
    for (let quarter = 0; quarter < 4; quarter++) {
      drawAt(pen, at, (quarter * Math.PI) / 2, () => stroke(pen, CHEVRON, hsl(map.hue, 80, 60, 0.35), 2));
    }
  }

  private paintWallLight(): void {
    const { pen, map } = this;
    const footprint = new Path2D();
    for (const { min, max } of wallsOf(map)) footprint.rect(min.x, min.y, max.x - min.x, max.y - min.y);
    pen.save();
    pen.shadowColor = hsl(map.hue, 100, 50, 0.55);
    pen.shadowBlur = 50;
    fill(pen, footprint, "#000");
    pen.restore();
  }
}
