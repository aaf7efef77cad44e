import type { Vec2 } from "tickwire";

export function distance(from: Vec2, to: Vec2): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

export function bearing(from: Vec2, to: Vec2): number {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

export function polar(angle: number, length: number): Vec2 {
  return { x: Math.cos(angle) * length, y: Math.sin(angle) * length };
}

export function ahead(from: Vec2, angle: number, length: number): Vec2 {
  return { x: from.x + Math.cos(angle) * length, y: from.y + Math.sin(angle) * length };
}

export function moveToward(from: Vec2, to: Vec2, maxStep: number): Vec2 {
  return distance(from, to) <= maxStep ? { ...to } : ahead(from, bearing(from, to), maxStep);
}

/** The signed angle from one direction to another, the short way round. */
export function turnBetween(from: number, to: number): number {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

export function turnToward(from: number, to: number, maxTurn: number): number {
  return from + clamp(turnBetween(from, to), -maxTurn, maxTurn);
}

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, value));
}

export function nearest<T extends { position: Vec2 }>(from: Vec2, things: readonly T[]): T | undefined {
  return things.toSorted((a, b) => distance(from, a.position) - distance(from, b.position))[0];
}

export function rounded({ x, y }: Vec2): Vec2 {
  return { x: Math.round(x), y: Math.round(y) };
}
