import type { Cancel, Clock } from "../transport/clock.js";

interface Timer {
  readonly due: number;
  callback: (() => void) | undefined;
}

/** A clock that moves only when told to. */
export class VirtualClock implements Clock {
  private time = 0;
  /** The latest first, so that the next is popped off the end. */
  private timers: Timer[] = [];

  now(): number {
    return this.time;
  }

  after(milliseconds: number, callback: () => void): Cancel {
    return this.at(this.time + milliseconds, callback);
  }

  /** Timers that are due together run in the order that they were set. */
  at(due: number, callback: () => void): Cancel {
    const timer: Timer = { due, callback };
    const { timers } = this;
    let low = 0;
    for (let high = timers.length; low < high;) {
      const middle = (low + high) >> 1;
      if (timers[middle].due > due) low = middle + 1;
      else high = middle;
    }
    timers.splice(low, 0, timer);
    return () => (timer.callback = undefined);
  }

  /** Moves on, and runs each timer at its time. */
  advance(milliseconds: number): void {
    this.advanceTo(this.time + milliseconds);
  }

  advanceTo(end: number): void {
    while (this.timers.length > 0 && this.timers.at(-1)!.due <= end) {
      const { due, callback } = this.timers.pop()!;
      this.time = Math.max(this.time, due);
      callback?.();
    }
    this.time = Math.max(this.time, end);
  }
}
