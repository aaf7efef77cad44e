import { wordColumn } from "../cells.js";
import { type FieldType, requireArgument } from "../field-type.js";
import { ScalarType } from "./scalar.js";

const WORD_MAX = 0xffff_ffff;
const TURN = 2 * Math.PI;

const asFloat64 = new Float64Array(1);
const asFloat32 = new Float32Array(asFloat64.buffer);
const asWords = new Int32Array(asFloat64.buffer);

function nudge(base: number, from: number, to: number, amount: number): number {
  const change = (to - from) * amount;
  return Number.isFinite(change) ? base + change : base;
}

/** A 32-bit float: about 7 significant digits. */
export function float32(): FieldType<number> {
  return new ScalarType<number>(["float32"], {
    columns: [wordColumn(WORD_MAX, 13, 0x7f80_0000)],
    expected: "a number within ±3.4e38",
    rounds: true,
    fits: (value) => typeof value === "number" && (Number.isFinite(Math.fround(value)) || !Number.isFinite(value)),
    toWord: (value) => {
      asFloat32[0] = value;
      return asWords[0];
    },
    fromWords: (word) => {
      asWords[0] = word;
      return asFloat32[0];
    },
    nudge,
  });
}

/** Any JavaScript number, exactly. */
export function float64(): FieldType<number> {
  return new ScalarType<number>(["float64"], {
    columns: [wordColumn(WORD_MAX, 32), wordColumn(WORD_MAX, 12, 0x7ff0_0000)],
    expected: "a number",
    fits: (value) => typeof value === "number",
    toWord: (value, index) => {
      asFloat64[0] = value;
      return asWords[index];
    },
    fromWords: (low, high) => {
      asWords[0] = low;
      asWords[1] = high;
      return asFloat64[0];
    },
    nudge,
  });
}

// 0.07 * 100 is not 7. Without this, a step of 0.01 would decode to 1.2300000000000002.
function tidy(value: number): number {
  return Math.abs(value - Math.round(value)) < 1e-9 * Math.abs(value) ? Math.round(value) : value;
}

/** A number from `min` to `max`, rounded on the wire to steps of `precision`. */
export function float(min: number, max: number, precision: number): FieldType<number> {
  const scale = tidy(1 / precision);
  const offset = tidy(min * scale);
  const highest = Math.floor(max * scale - offset + 0.5);
  requireArgument(
    min < max && precision > 0 && highest >= 1 && highest <= WORD_MAX,
    `t.float(${min}, ${max}, ${precision}) needs min < max, and from 1 to 2^32 - 1 steps between them`,
  );
  return new ScalarType<number>(["float", min, max, precision], {
    columns: [wordColumn(highest)],
    expected: `a number from ${min} to ${max}`,
    rounds: true,
    fits: (value) => typeof value === "number" && value >= min && value <= max,
    toWord: (value) => (value * scale - offset + 0.5) | 0,
    fromWords: (word) => {
      const value = ((word >>> 0) + offset) / scale;
      return value > max ? max : value < min ? min : value;
    },
    nudge,
  });
}

/** Radians. Any angle fits, and arrives wrapped to [0, 2π) in `2 ** bits` steps. */
export function angle(bits = 16): FieldType<number> {
  requireArgument(Number.isInteger(bits) && bits >= 1 && bits <= 30, `t.angle(${bits}) needs from 1 to 30 bits`);
  const mask = 2 ** bits - 1;
  const scale = 2 ** bits / TURN;
  return new ScalarType<number>(["angle", bits], {
    columns: [wordColumn(mask, bits <= 4 ? bits : Math.max(2, bits - 6))],
    expected: "a finite number of radians",
    rounds: true,
    fits: (value) => Number.isFinite(value),
    toWord: (value) => Math.floor(value * scale + 0.5) & mask,
    fromWords: (word) => word / scale,
    nudge: (base, from, to, amount) => {
      const turned = base + (to - from - TURN * Math.round((to - from) / TURN)) * amount;
      return turned - TURN * Math.floor(turned / TURN);
    },
  });
}
