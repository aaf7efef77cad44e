import type { Observable } from "rxjs";

/** What a stream has emitted. */
export interface Recorded<T> {
  readonly values: readonly T[];
  readonly isComplete: boolean;
  /** The values since the last `take`. */
  take(): T[];
  stop(): void;
}

/** Subscribes, and keeps each value, or what `select` makes of it at that moment. */
export function record<T, Kept = T>(
  stream: Observable<T>,
  select = (value: T) => value as unknown as Kept,
): Recorded<Kept> {
  const values: Kept[] = [];
  let taken = 0;
  let isComplete = false;
  const subscription = stream.subscribe({
    next: (value) => values.push(select(value)),
    complete: () => (isComplete = true),
  });
  return {
    values,
    get isComplete() {
      return isComplete;
    },
    take: () => values.slice(taken, (taken = values.length)),
    stop: () => subscription.unsubscribe(),
  };
}
