import type { Vec2 } from "tickwire";
import type { WeaponName } from "../game/weapon-names.js";

export type Pen = CanvasRenderingContext2D;

export const WEAPON_HUES: Record<WeaponName, number> = { rockets: 22, plasma: 150, chaingun: 50, railgun: 305 };
const GLOW_SIZE = 128;

export function hsl(hue: number, saturation: number, lightness: number, alpha = 1): string {
  return `hsl(${hue} ${saturation}% ${lightness}% / ${alpha})`;
}

export function blankPen({ x: width, y: height }: Vec2): Pen {
  return Object.assign(document.createElement("canvas"), { width, height }).getContext("2d")!;
}

export function circle({ x, y }: Vec2, radius: number): Path2D {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

export function fill(pen: Pen, path: Path2D, color: string): void {
  pen.fillStyle = color;
  pen.fill(path);
}

export function stroke(pen: Pen, path: Path2D, color: string, width: number): void {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke(path);
}

export function line(pen: Pen, from: Vec2, to: Vec2, color: string, width: number): void {
  const path = new Path2D();
  path.moveTo(from.x, from.y);
  path.lineTo(to.x, to.y);
  stroke(pen, path, color, width);
}

/** Runs `draw` with the origin at a point, and the x axis along an angle. */
export function drawAt(pen: Pen, { x, y }: Vec2, angle: number, draw: () => void): void {
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  draw();
  pen.restore();
}

const glowByHue = new Map<number, HTMLCanvasElement>();

/** Adds a soft light. It stamps a picture, which is far cheaper than a blur or a gradient on each frame. */
export function glow(pen: Pen, { x, y }: Vec2, radius: number, hue: number, strength: number): void {
  if (!glowByHue.has(hue)) glowByHue.set(hue, paintGlow(hue));
  pen.save();
  pen.globalCompositeOperation = "lighter";
  pen.globalAlpha = strength;
  pen.drawImage(glowByHue.get(hue)!, x - radius, y - radius, 2 * radius, 2 * radius);
  pen.restore();
}

function paintGlow(hue: number): HTMLCanvasElement {
  const pen = blankPen({ x: GLOW_SIZE, y: GLOW_SIZE });
  const middle = GLOW_SIZE / 2;
  const gradient = pen.createRadialGradient(middle, middle, 0, middle, middle, middle);
  gradient.addColorStop(0, hsl(hue, 100, 72));
  gradient.addColorStop(0.25, hsl(hue, 100, 55, 0.5));
  gradient.addColorStop(0.6, hsl(hue, 100, 50, 0.12));
  gradient.addColorStop(1, hsl(hue, 100, 50, 0));
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, GLOW_SIZE, GLOW_SIZE);
  return pen.canvas;
}
