import { Subject } from "rxjs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { delayedLink } from "./delayed-link.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function wire(roundTrip: () => number) {
  const log: string[] = [];
  const incoming = new Subject<Uint8Array>();
  const link = delayedLink(
    {
      message$: incoming,
      send: ([byte]) => log.push(`sent ${byte}`),
      close: (reason) => log.push(`closed: ${reason}`),
      bufferedAmount: 0,
    },
    roundTrip,
  );
  link.message$.subscribe(([byte]) => log.push(`got ${byte}`));
  return { link, incoming, log };
}

test("each direction takes half the round trip", () => {
  const { link, incoming, log } = wire(() => 100);
  link.send(Uint8Array.of(1));
  incoming.next(Uint8Array.of(2));
  vi.advanceTimersByTime(49);
  expect(log).toEqual([]);
  vi.advanceTimersByTime(1);
  expect(log).toEqual(["sent 1", "got 2"]);
});

test("nothing overtakes when the delay shrinks, not even closing", () => {
  let roundTrip = 400;
  const { link, log } = wire(() => roundTrip);
  link.send(Uint8Array.of(1));
  roundTrip = 0;
  link.send(Uint8Array.of(2));
  link.close("bye");
  vi.advanceTimersByTime(200);
  expect(log).toEqual(["sent 1", "sent 2", "closed: bye"]);
});
