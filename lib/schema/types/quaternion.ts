import { wordColumn } from "../cells.js";
import { type FieldType, isObject, requireArgument } from "../field-type.js";
import { float32 } from "./floats.js";
import type { Vec4 } from "./geometry.js";
import { ScalarType } from "./scalar.js";
import { shapeOf, StructType } from "./struct.js";

const LENGTH_TOLERANCE = 0.02;

/** The arguments of `normalized`. As numbers, each would be an allocation wherever the call is not inlined. */
const parts = /* @__PURE__ */ new Float64Array(4);

function normalized(out: unknown): Vec4 {
  const x = parts[0];
  const y = parts[1];
  const z = parts[2];
  const w = parts[3];
  const target = isObject(out) ? (out as unknown as Vec4) : { x, y, z, w };
  const length = Math.sqrt(x * x + y * y + z * z + w * w) || 1;
  target.x = x / length;
  target.y = y / length;
  target.z = z / length;
  target.w = w / length;
  return target;
}

function dot(a: Vec4, b: Vec4): number {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// q and -q are one rotation, so both ends are first turned to the side that `base` is on.
function nudge(base: Vec4, from: Vec4, to: Vec4, amount: number, out: unknown): Vec4 {
  const a = dot(base, from) < 0 ? -amount : amount;
  const b = dot(from, to) < 0 ? -a : a;
  parts[0] = base.x + to.x * b - from.x * a;
  parts[1] = base.y + to.y * b - from.y * a;
  parts[2] = base.z + to.z * b - from.z * a;
  parts[3] = base.w + to.w * b - from.w * a;
  return normalized(out);
}

class FullQuaternion extends StructType<Vec4> {
  override nudge(base: unknown, from: unknown, to: unknown, amount: number, out: unknown): never {
    return nudge(base as Vec4, from as Vec4, to as Vec4, amount, out) as never;
  }
}

function isUnit(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { x, y, z, w } = value;
  if (typeof x !== "number" || typeof y !== "number") return false;
  if (typeof z !== "number" || typeof w !== "number") return false;
  return Math.abs(x * x + y * y + z * z + w * w - 1) <= LENGTH_TOLERANCE;
}

/**
 * The largest component follows from the other three (a, b, c), which lie within ±√½.
 * One word: a, b, c, then the largest's index. Two words: a, b | c, index.
 */
function smallestThree(bits: number): FieldType<Vec4> {
  const mask = 2 ** bits - 1;
  const zero = mask >> 1;
  const scale = zero / Math.SQRT1_2;
  const isWide = bits > 10;
  const noise = (width: number) => wordColumn(2 ** width - 1, width);
  return new ScalarType<Vec4>(["quat", bits], {
    columns: isWide ? [noise(2 * bits), noise(bits + 2)] : [noise(3 * bits + 2)],
    expected: "a quaternion { x, y, z, w } of length 1",
    rounds: true,
    isMutable: true,
    fits: isUnit,
    toWord: ({ x, y, z, w }, index) => {
      const square = Math.max(x * x, y * y, z * z, w * w);
      const largest = x * x === square ? 0 : y * y === square ? 1 : z * z === square ? 2 : 3;
      const peak = largest === 0 ? x : largest === 1 ? y : largest === 2 ? z : w;
      const factor = (peak < 0 ? -scale : scale) / Math.sqrt(x * x + y * y + z * z + w * w);
      const a = ((largest === 0 ? y : x) * factor + zero + 0.5) | 0;
      const b = ((largest <= 1 ? z : y) * factor + zero + 0.5) | 0;
      const c = ((largest === 3 ? z : w) * factor + zero + 0.5) | 0;
      const low = a | (b << bits);
      const high = c | (largest << bits);
      return isWide ? (index === 0 ? low : high) : low | (high << (2 * bits));
    },
    fromWords: (first, second, current) => {
      const high = isWide ? second : first >>> (2 * bits);
      const largest = high >>> bits;
      const a = ((first & mask) - zero) / scale;
      const b = (((first >>> bits) & mask) - zero) / scale;
      const c = ((high & mask) - zero) / scale;
      const peak = Math.sqrt(Math.max(0, 1 - a * a - b * b - c * c));
      parts[0] = largest === 0 ? peak : a;
      parts[1] = largest === 0 ? a : largest === 1 ? peak : b;
      parts[2] = largest <= 1 ? b : largest === 2 ? peak : c;
      parts[3] = largest === 3 ? peak : c;
      return normalized(current);
    },
    nudge,
  });
}

/** A rotation `{ x, y, z, w }`: four floats, or its smallest three components in `bits` each. */
export function quat(bits?: number): FieldType<Vec4> {
  if (bits === undefined) return new FullQuaternion(shapeOf(["x", "y", "z", "w"], float32()), undefined, ["quat"]);
  requireArgument(Number.isInteger(bits) && bits >= 4 && bits <= 16, `t.quat(${bits}) needs from 4 to 16 bits`);
  return smallestThree(bits);
}
