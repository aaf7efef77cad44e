export type Cancel = () => void;

/** All the time that a world or replica knows of. Tests give it a virtual one. */
export interface Clock {
  /** Milliseconds, which never go back. */
  now(): number;
  /** Unless `keepsAlive`, the timer does not keep a process from ending. */
  after(milliseconds: number, callback: () => void, keepsAlive?: boolean): Cancel;
}

/** About 24 days. A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.now(),
  after(milliseconds, callback, keepsAlive) {
    const timer = setTimeout(callback, Math.min(milliseconds, LONGEST_TIMER_MS));
    // Only Node's timers have this.
    if (!keepsAlive) (timer as { unref?: () => void }).unref?.();
    return () => clearTimeout(timer);
  },
};
