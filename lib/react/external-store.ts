import type { Observable } from "rxjs";

/** What `useSyncExternalStore` takes. */
export interface ExternalStore<T> {
  readonly subscribe: (onChange: () => void) => () => void;
  readonly getSnapshot: () => T;
}

/**
 * `read` gives the very same result for as long as nothing has changed, and `changes$` says when to
 * ask it again. Making a store subscribes to nothing, as React may throw a render away.
 */
export function externalStore<T>(read: () => T, changes$: Observable<unknown>): ExternalStore<T> {
  let snapshot: T;
  let isCurrent = false;
  let subscriberCount = 0;
  return {
    subscribe(onChange) {
      subscriberCount++;
      const subscription = changes$.subscribe(() => {
        isCurrent = false;
        onChange();
      });
      return () => {
        subscription.unsubscribe();
        subscriberCount--;
        isCurrent = false;
      };
    },
    getSnapshot() {
      if (!isCurrent) snapshot = read();
      // Before React subscribes, nothing would say that the snapshot is out of date.
      isCurrent = subscriberCount > 0;
      return snapshot;
    },
  };
}
