import type { Vec2 } from "tickwire";
import { ahead } from "../game/vector.js";
import { circle, fill, glow, hsl, line, type Pen, stroke } from "./paint.js";

interface Effect {
  readonly start: number;
  readonly seconds: number;
  /** `progress` runs from 0 to 1. */
  readonly draw: (pen: Pen, progress: number) => void;
}

/** Short-lived sparks, smoke and flashes. They are for the eye alone, and the world knows nothing of them. */
export class Effects {
  private running: Effect[] = [];

  flash(at: Vec2, hue: number, radius: number, seconds = 0.15): void {
    this.add(seconds, (pen, progress) => glow(pen, at, radius, hue, 1 - progress));
  }

  sparks(at: Vec2, hue: number, count: number, reach: number): void {
    for (let i = 0; i < count; i++) {
      const angle = Math.random() * 2 * Math.PI;
      const length = reach * (0.3 + Math.random());
      this.add(0.25 + (Math.random() * reach) / 200, (pen, progress) => {
        const tail = ahead(at, angle, length * easeOut(progress) * (0.6 + 0.4 * progress));
        line(
          pen,
          tail,
          ahead(at, angle, length * easeOut(progress)),
          hsl(hue, 100, 88 - 35 * progress, 1 - progress),
          2,
        );
      });
    }
  }

  smoke(at: Vec2): void {
    const drift = Math.random() * 2 * Math.PI;
    this.add(0.6, (pen, progress) => {
      const color = hsl(25, 100 * (1 - progress) ** 4, 60, 0.35 * (1 - progress) ** 2);
      fill(pen, circle(ahead(at, drift, 8 * progress), 3 + 8 * progress), color);
    });
  }

  explosion(at: Vec2, hue: number, radius: number): void {
    this.flash(at, hue, radius * 2, 0.6);
    this.flash(at, 45, radius, 0.35);
    this.sparks(at, hue, 26, radius);
    this.add(0.5, (pen, progress) => {
      stroke(pen, circle(at, radius * easeOut(progress)), hsl(hue, 100, 72, 1 - progress), 7 * (1 - progress));
    });
  }

  draw(pen: Pen): void {
    const now = secondsNow();
    this.running = this.running.filter(({ start, seconds }) => now < start + seconds);
    pen.save();
    pen.globalCompositeOperation = "lighter";
    for (const { start, seconds, draw } of this.running) draw(pen, (now - start) / seconds);
    pen.restore();
  }

  private add(seconds: number, draw: Effect["draw"]): void {
    // A hidden tab draws nothing, so they would pile up.
    if (!document.hidden) this.running.push({ start: secondsNow(), seconds, draw });
  }
}

function secondsNow(): number {
  return performance.now() / 1000;
}

function easeOut(progress: number): number {
  return 1 - (1 - progress) ** 3;
}
