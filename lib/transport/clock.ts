export type Cancel = () => void;

/** All the time that a world or replica knows of. Tests give it a virtual one. */
export interface Clock {
  /** Milliseconds, which never go back. */
  now(): number;
  /** Unless `keepsAlive`, the timer does not keep a process from ending. */
  after(milliseconds: number, callback: () => void, keepsAlive?: boolean): Cancel;
}

export const systemClock: Clock = {
  now: () => performance.now(),
  after(milliseconds, callback, keepsAlive) {
    const timer = setTimeout(callback, milliseconds);
    // Only Node's timers have this.
    if (!keepsAlive) (timer as { unref?: () => void }).unref?.();
    return () => clearTimeout(timer);
  },
};
