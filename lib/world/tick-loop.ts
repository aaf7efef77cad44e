import type { Cancel, Clock } from "../transport/clock.js";

/** A world that is further behind than this gives the time up, and does not race to make it good. */
const MAX_LATE_TICKS = 5;

/** Steps on a fixed schedule, so that a late timer does not delay the ticks after it. */
export function startLoop(clock: Clock, tickRate: number, step: () => void): Cancel {
  const interval = 1000 / tickRate;
  let due = clock.now() + interval;
  let cancel: Cancel;
  const schedule = (): void => {
    cancel = clock.after(Math.max(0, due - clock.now()), run, true);
  };
  const run = (): void => {
    due = Math.max(due + interval, clock.now() - MAX_LATE_TICKS * interval);
    // First, so that a tick which stops the world cancels the right timer.
    schedule();
    step();
  };
  schedule();
  return () => cancel();
}
