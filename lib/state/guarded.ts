import { Observable, type Observer, type OperatorFunction, type Subscription } from "rxjs";

type Report = (error: unknown) => void;

/** RxJS rethrows a subscriber's error on a timer, which ends a Node process. This reports it. */
class Guarded<T> extends Observable<T> {
  constructor(
    source: Observable<T>,
    private readonly report: Report,
  ) {
    super((subscriber) => source.subscribe(subscriber));
  }

  override subscribe(
    first?: Partial<Observer<T>> | ((value: T) => void) | null,
    error?: ((error: unknown) => void) | null,
    complete?: (() => void) | null,
  ): Subscription {
    // An operator's own subscriber must pass through, or its teardown would be cut off.
    if (first && "add" in first && "unsubscribe" in first) return super.subscribe(first);
    const observer = (typeof first === "object" && first) || { next: first, error, complete };
    const guard =
      (handler: unknown) =>
      (value?: unknown): void => {
        try {
          const result: unknown = (handler as Report | undefined)?.call(observer, value);
          if (result instanceof Promise) result.catch(this.report);
        } catch (thrown) {
          this.report(thrown);
        }
      };
    return super.subscribe({
      next: guard(observer.next),
      error: guard(observer.error ?? this.report),
      complete: guard(observer.complete),
    });
  }

  override pipe(...operators: OperatorFunction<never, unknown>[]): Observable<never> {
    return new Guarded(super.pipe(...(operators as [])) as Observable<unknown> as Observable<never>, this.report);
  }
}

export function guarded<T>(source: Observable<T>, report: Report): Observable<T> {
  return new Guarded(source, report);
}
