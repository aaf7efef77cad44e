import type { Field } from "../schema/blueprint.js";
import type { Scope } from "../schema/field-type.js";
import { type Scalar, ScalarType } from "../schema/types/scalar.js";
import type { Table } from "./table.js";

// A sample: its tick, its gap, then the field's words. With a gap of 0, the value moved there from the
// sample in the slot before. Otherwise it rested or jumped, and the sample before is that many slots back.
// The first has a gap of Infinity.
const TICK = 0;
const GAP = 1;
const WORDS = 2;

// A row's state: where its newest sample is, its period, and the last moment that was shown.
const HEAD = 0;
const PERIOD = 1;
const SHOWN = 2;
const STATE_SIZE = 3;

/**
 * One field's last values, as a ring for each row. Each slot of the rings is one array, and a ring
 * turns by a slot each period, even at rest. So the samples of one tick lie side by side in memory.
 */
export class Track {
  private readonly width: number;
  private readonly mask: number;
  /** Set for a number that has values in between. Its samples hold the number in place of its words. */
  private readonly blend: Scalar<number>["nudge"];
  private slots: Float64Array[];
  private states = new Float64Array(0);
  private from: unknown;
  private to: unknown;

  constructor(
    private readonly table: Table,
    readonly field: Field,
    depth: number,
    private readonly scope: Scope,
  ) {
    const { type } = field;
    this.blend = type instanceof ScalarType && !type.isMutable ? (type as ScalarType<number>).scalar.nudge : undefined;
    this.width = WORDS + (this.blend ? 1 : type.columns.length);
    this.mask = 2 ** Math.ceil(Math.log2(depth)) - 1;
    this.slots = Array.from({ length: this.mask + 1 }, () => new Float64Array(0));
  }

  start(row: number, tick: number, period: number): void {
    if (row * STATE_SIZE >= this.states.length) this.grow(Math.ceil(row * 1.5) + 8);
    this.states[row * STATE_SIZE + HEAD] = Math.floor(tick / period);
    this.states[row * STATE_SIZE + SHOWN] = -Infinity;
    this.setPeriod(row, period);
    this.write(this.newest(row), row, tick, Infinity);
  }

  setPeriod(row: number, period: number): void {
    this.states[row * STATE_SIZE + PERIOD] = period;
  }

  /** Adds the row's current value. */
  append(row: number, tick: number): void {
    const period = this.states[row * STATE_SIZE + PERIOD];
    if (!(period > 0)) return;
    const at = row * this.width;
    const last = this.newest(row);
    if (last[at + TICK] >= tick) return this.write(last, row, tick, last[at + GAP]);
    // The value rested until one period ago. Without that sample, it would seem to have crept all along.
    const restedUntil = tick - period;
    if (last[at + TICK] < restedUntil) {
      const gap = Math.ceil((restedUntil - last[at + TICK]) / period);
      const rest = this.turn(row, gap);
      for (let i = WORDS; i < this.width; i++) rest[at + i] = last[at + i];
      rest[at + TICK] = restedUntil;
      rest[at + GAP] = gap;
    }
    this.write(this.turn(row, 1), row, tick, 0);
  }

  /** Marks this tick's change, if there is one, as a jump. */
  cut(row: number, tick: number): void {
    const last = this.newest(row);
    if (last[row * this.width + TICK] === tick) last[row * this.width + GAP] ||= 1;
  }

  /** The moment of this row that goes with a moment of the world: a slower row is further behind. */
  momentOf(row: number, time: number): number {
    return time - this.states[row * STATE_SIZE + PERIOD] + 1;
  }

  /** As `momentOf`, but never before the last one, even if the row's rate has dropped. */
  show(row: number, time: number): number {
    const at = row * STATE_SIZE + SHOWN;
    const moment = this.momentOf(row, time);
    return moment > this.states[at] ? (this.states[at] = moment) : this.states[at];
  }

  /** The value at a moment, patched into `out` if that is given. It never extrapolates. */
  sample(row: number, moment: number, out: unknown): unknown {
    const { slots, mask, blend } = this;
    const at = row * this.width;
    let index = this.states[row * STATE_SIZE + HEAD];
    let earlier = slots[index & mask];
    let later = earlier;
    while (earlier[at + TICK] > moment && earlier[at + GAP] < Infinity) {
      const before = slots[(index -= earlier[at + GAP] || 1) & mask];
      // The ring has come round, and a newer sample has taken the slot.
      if (!(before[at + TICK] < earlier[at + TICK])) break;
      later = earlier;
      earlier = before;
    }
    const since = moment - earlier[at + TICK];
    const rests = later === earlier || since <= 0 || later[at + GAP] !== 0;
    const amount = rests ? 0 : since / (later[at + TICK] - earlier[at + TICK]);
    if (!blend) return this.mix(earlier, later, at + WORDS, amount, out);
    const from = earlier[at + WORDS];
    return rests ? from : blend(from, from, later[at + WORDS], amount, undefined);
  }

  private mix(earlier: Float64Array, later: Float64Array, at: number, amount: number, out: unknown): unknown {
    const { scope } = this;
    const { type } = this.field;
    if (amount === 0) return type.read(earlier, at, out, scope);
    const from = type.read(earlier, at, this.from, scope);
    const to = type.read(later, at, this.to, scope);
    if (type.isMutable) [this.from, this.to] = [from, to];
    const value = type.nudge(from, from, to, amount, out);
    // The scratch object must not get out.
    return type.isMutable && value === from ? type.read(earlier, at, out, scope) : value;
  }

  private newest(row: number): Float64Array {
    return this.slots[this.states[row * STATE_SIZE + HEAD] & this.mask];
  }

  private turn(row: number, slots: number): Float64Array {
    return this.slots[(this.states[row * STATE_SIZE + HEAD] += slots) & this.mask];
  }

  private write(slot: Float64Array, row: number, tick: number, gap: number): void {
    const { width, table } = this;
    const first = row * table.stride + this.field.firstColumn;
    slot[row * width + TICK] = tick;
    slot[row * width + GAP] = gap;
    if (this.blend)
      slot[row * width + WORDS] = this.field.type.read(table.words, first, undefined, this.scope) as number;
    else for (let i = WORDS; i < width; i++) slot[row * width + i] = table.words[first + i - WORDS];
  }

  private grow(rows: number): void {
    const larger = (old: Float64Array, size: number) => {
      const array = new Float64Array(rows * size);
      array.set(old);
      return array;
    };
    this.states = larger(this.states, STATE_SIZE);
    this.slots = this.slots.map((slot) => larger(slot, this.width));
  }
}
