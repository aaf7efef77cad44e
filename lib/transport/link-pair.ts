import { Inbox } from "./inbox.js";
import type { Link } from "./link.js";

/** Runs a delivery later, after all those that it was given before. */
type Carrier = (deliver: () => void) => void;

/** Two ends in memory. They deliver in a microtask, never inside `send`. */
export function linkPair(): [Link, Link] {
  const later: Carrier = (deliver) => queueMicrotask(deliver);
  const [first, second] = carriedPair(later, later);
  return [first, second];
}

/** Two ends, and a way to close both at once, as a broken cable does. */
export function carriedPair(fromFirst: Carrier, fromSecond: Carrier): [Link, Link, sever: () => void] {
  const [first, second] = [new Inbox(), new Inbox()];
  const sever = (): void => {
    second.close();
    first.close();
  };
  return [end(first, second, fromFirst, sever), end(second, first, fromSecond, sever), sever];
}

function end(own: Inbox, other: Inbox, carry: Carrier, sever: () => void): Link {
  let inFlight = 0;
  let isClosing = false;
  return {
    message$: own.message$,
    get bufferedAmount() {
      return inFlight;
    },
    send(bytes) {
      if (isClosing || own.isClosed) return;
      inFlight += bytes.length;
      carry(() => {
        inFlight -= bytes.length;
        other.deliver(bytes);
      });
    },
    close() {
      if (isClosing) return;
      isClosing = true;
      carry(sever);
    },
  };
}
