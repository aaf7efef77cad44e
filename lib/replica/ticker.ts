import type { Cancel } from "../transport/clock.js";
import type { ReplicaCore } from "./core.js";

/** Further behind than this, as after a tab was asleep, the ticks in between are not run. */
const MAX_LATE_TICKS = 8;
/** Further ahead of the frames than this, the world has lost time. The ticks then run a fifth slower until they agree. */
const LOST_TIME_SECONDS = 0.25;
const SLOWING = 0.2;

/** What a Timeline adds to a replica's own ticks. */
export interface Simulator {
  readonly isActive: boolean;
  /** The tick that it is time for, with its fraction. */
  pace(): number;
  /** Whether the pace has jumped since this was last asked. The ticks in between are not run. */
  takeJump(): boolean;
  beforeTick(tick: number): void;
}

export function tickerOf(core: ReplicaCore): Ticker {
  return (core.ticker ??= new Ticker(core));
}

/** A replica's own ticks. They run only while it has something to simulate or to send. */
export class Ticker {
  tick = 0;
  simulator: Simulator | undefined;
  private cancel: Cancel | undefined;
  /** Without a Timeline, ticks follow the clock from this offset. */
  private offset = -Infinity;
  private lastFrameTick = 0;
  private isSlowing = false;

  constructor(private readonly core: ReplicaCore) {}

  wake(): void {
    if (this.cancel) return;
    this.tick = Math.max(this.tick, Math.floor(this.pace()));
    this.schedule();
  }

  /** Runs the ticks that are due. */
  advance(): void {
    if (!this.cancel) return;
    this.core.run(() => {
      const due = Math.floor(this.pace());
      if (due - this.tick > MAX_LATE_TICKS || this.simulator?.takeJump()) this.tick = Math.max(this.tick, due - 1);
      while (this.tick < due && this.cancel) this.step();
    });
  }

  stop(): void {
    this.cancel?.();
    this.cancel = undefined;
    this.tick = 0;
    this.offset = -Infinity;
  }

  private step(): void {
    const { authoring, store } = this.core;
    this.tick++;
    this.simulator?.beforeTick(this.tick);
    for (const entity of Array.from(authoring?.entities.keys() ?? []))
      if (authoring!.entities.has(entity)) store.simulate(entity);
    this.core.flush();
  }

  private pace(): number {
    if (this.simulator) return this.simulator.pace();
    const { clock, store } = this.core;
    const now = (clock.now() / 1000) * store.tickRate;
    const lead = now + this.offset - store.tick;
    // Only frames that come tell of the world's pace: without any, it may just be the link that stands still.
    const arrived = store.tick - this.lastFrameTick;
    this.lastFrameTick = store.tick;
    if (arrived > 0) this.isSlowing = lead > (this.isSlowing ? 1 : 1 + LOST_TIME_SECONDS * store.tickRate);
    if (lead < -1) this.offset = store.tick - now;
    else if (arrived > 0 && this.isSlowing) this.offset -= Math.min(lead, arrived * SLOWING);
    return now + this.offset;
  }

  private schedule(): void {
    const { clock, store, authoring, uplink } = this.core;
    const ticks = Math.min(1, Math.max(0.01, this.tick + 1.001 - this.pace()));
    this.cancel = clock.after((ticks * 1000) / store.tickRate, () => {
      const running = this.cancel;
      this.advance();
      if (this.cancel !== running) return;
      this.cancel = undefined;
      if (authoring?.entities.size || uplink.isPending || this.simulator?.isActive) this.schedule();
    });
  }
}
