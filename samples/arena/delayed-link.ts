import { concatMap, map, type MonoTypeOperatorFunction, of, pipe, Subject, timer } from "rxjs";
import type { Link } from "tickwire";

/** Adds `roundTrip()` milliseconds to a link, half in each direction. The figure may change at any time. */
export function delayedLink(link: Link, roundTrip: () => number): Link {
  const delay = delayInOrder<Uint8Array>(() => roundTrip() / 2);
  const outgoing = new Subject<Uint8Array>();
  let closeReason: string | undefined;
  outgoing.pipe(delay).subscribe({ next: (bytes) => link.send(bytes), complete: () => link.close(closeReason) });

  return {
    message$: link.message$.pipe(delay),
    send: (bytes) => outgoing.next(bytes),
    close(reason) {
      closeReason = reason;
      outgoing.complete();
    },
    get bufferedAmount() {
      return link.bufferedAmount;
    },
    get failure() {
      return link.failure;
    },
  };
}

/** A link is ordered, so a message waits for those before it even when the delay has shrunk. */
function delayInOrder<T>(milliseconds: () => number): MonoTypeOperatorFunction<T> {
  return pipe(
    map((value) => ({ value, due: performance.now() + milliseconds() })),
    concatMap(({ value, due }) => {
      const wait = due - performance.now();
      return wait > 0 ? timer(wait).pipe(map(() => value)) : of(value);
    }),
  );
}
