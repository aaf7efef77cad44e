import type { FieldType } from "../field-type.js";
import { float32 } from "./floats.js";
import { shapeOf, struct } from "./struct.js";

export interface Vec2 {
  x: number;
  y: number;
}
export interface Vec3 extends Vec2 {
  z: number;
}
export interface Vec4 extends Vec3 {
  w: number;
}

type Component = FieldType<number>;
type Axes<V> = { x: V; y: V; z: V };

/** `{ x, y }`. The components are `float32` unless given. */
export function vec2(component: Component = float32()): FieldType<Vec2> {
  return struct(shapeOf(["x", "y"], component));
}

/** `{ x, y, z }`. The components are `float32` unless given. */
export function vec3(component: Component = float32()): FieldType<Vec3> {
  return struct(shapeOf(["x", "y", "z"], component));
}

/** `{ x, y, z, w }`. The components are `float32` unless given. */
export function vec4(component: Component = float32()): FieldType<Vec4> {
  return struct(shapeOf(["x", "y", "z", "w"], component));
}

export function color(component: Component = float32()): FieldType<{ r: number; g: number; b: number; a: number }> {
  return struct(shapeOf(["r", "g", "b", "a"], component));
}

export function rect2(): FieldType<{ position: Vec2; size: Vec2 }> {
  return struct({ position: vec2(), size: vec2() });
}

export function plane(): FieldType<{ normal: Vec3; d: number }> {
  return struct({ normal: vec3(), d: float32() });
}

export function aabb(): FieldType<{ position: Vec3; size: Vec3 }> {
  return struct({ position: vec3(), size: vec3() });
}

/** A 3×3 matrix, as its three axes. */
export function basis(): FieldType<Axes<Vec3>> {
  return struct(shapeOf(["x", "y", "z"], vec3()));
}

export function transform2d(): FieldType<{ x: Vec2; y: Vec2; origin: Vec2 }> {
  return struct({ x: vec2(), y: vec2(), origin: vec2() });
}

export function transform3d(): FieldType<{ basis: Axes<Vec3>; origin: Vec3 }> {
  return struct({ basis: basis(), origin: vec3() });
}
