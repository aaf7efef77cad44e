const WINDOW_SECONDS = 3;
const ROUND_TRIPS_KEPT = 8;
/** A frame later than this is a stall, which no delay should be sized for. */
export const MAX_JITTER_SECONDS = 0.3;
/** The first few frames say little of the jitter, so inputs go this much earlier. */
const EARLY_DOUBT_SECONDS = 0.06;
/** Further behind than this, a time jumps to its target. */
const SNAP_SECONDS = 0.5;
/** A time closes this share of its error each second, and runs at most this much off pace. */
const GAIN = 4;
const MAX_SLEW = 0.2;

/** A time, in ticks, that follows a target by running a little fast or slow. It never goes back. */
class SlewedTime {
  value = 0;
  hasJumped = false;
  private isStarting = true;

  restart(): void {
    this.isStarting = true;
  }

  advance(ticks: number, target: number, tickRate: number): void {
    const error = target - (this.value + ticks);
    if (error > SNAP_SECONDS * tickRate || this.isStarting) {
      this.isStarting = false;
      this.hasJumped = true;
      this.value = Math.max(this.value, target);
    } else if (error < -SNAP_SECONDS * tickRate) {
      this.value += ticks / 2;
    } else {
      const limit = Math.min(Math.abs(error), ticks * MAX_SLEW);
      this.value += ticks + Math.max(-limit, Math.min(limit, (error * GAIN * ticks) / tickRate));
    }
  }
}

/**
 * Works out the world's time from when its frames arrive. The quickest frame of the last few
 * seconds dates the world, and the slowest sets how far behind it is safe to render.
 */
export class TickClock {
  readonly local = new SlewedTime();
  readonly remote = new SlewedTime();
  private lastTick = 0;
  /** For recent frames: their tick, less the local time of their arrival, and that time. */
  private readonly offsets: number[] = [];
  private readonly arrivals: number[] = [];
  private readonly roundTrips: number[] = [];
  private quickest = 0;
  private slowest = 0;
  private lastNow: number | undefined;

  /** Every time that it is given or gives is in ticks. */
  constructor(private readonly tickRate: number) {}

  /** Until a round trip is known, inputs cannot be timed. */
  get isMeasured(): boolean {
    return this.roundTrips.length > 0;
  }

  get jitter(): number {
    return this.quickest - this.slowest;
  }

  worldTime(now: number): number {
    return now + this.quickest + (this.roundTrips.length === 0 ? 0 : Math.min(...this.roundTrips) / 2);
  }

  noteFrame(tick: number, now: number): void {
    const { offsets, arrivals } = this;
    offsets.push(tick - now);
    arrivals.push(now);
    while (arrivals[0] < now - WINDOW_SECONDS * this.tickRate || arrivals.length > WINDOW_SECONDS * this.tickRate + 1) {
      arrivals.shift();
      offsets.shift();
    }
    this.quickest = Math.max(...offsets);
    this.slowest = Math.max(Math.min(...offsets), this.quickest - MAX_JITTER_SECONDS * this.tickRate);
    this.lastTick = tick;
  }

  noteRoundTrip(ticks: number): void {
    // Local time was only a guess until now, and starts again.
    if (!this.isMeasured) this.local.restart();
    if (this.roundTrips.push(ticks) > ROUND_TRIPS_KEPT) this.roundTrips.shift();
  }

  advance(now: number): void {
    if (this.offsets.length === 0) return;
    const { tickRate, roundTrips } = this;
    const ticks = now - (this.lastNow ?? now);
    this.lastNow = now;
    const roundTrip =
      roundTrips.length === 0
        ? 0
        : Math.min(Math.max(...roundTrips), Math.min(...roundTrips) + MAX_JITTER_SECONDS * tickRate);
    const doubt = this.offsets.length < tickRate / 2 ? EARLY_DOUBT_SECONDS * tickRate : 0;
    // An input must be at the world before its tick, even if it is as slow as the slowest so far.
    this.local.advance(ticks, now + this.quickest + roundTrip + this.jitter + doubt + 1, tickRate);
    // Going from one tick to the next takes the frame of the next.
    this.remote.advance(ticks, now + this.slowest - 1, tickRate);
    this.remote.value = Math.min(this.remote.value, this.lastTick);
  }
}
