export { array, bytes, map, set, typedArray } from "./collections.js";
export { custom } from "./custom.js";
export { angle, float, float32, float64 } from "./floats.js";
export { aabb, basis, color, plane, rect2, transform2d, transform3d, vec2, vec3, vec4 } from "./geometry.js";
export {
  bool,
  counter,
  enumOf as enum,
  int,
  int8,
  int16,
  int32,
  int64,
  press,
  uint8,
  uint16,
  uint32,
} from "./integers.js";
export { optional } from "./optional.js";
export { quat } from "./quaternion.js";
export { ref } from "./ref.js";
export { struct } from "./struct.js";
export { string } from "./text.js";
