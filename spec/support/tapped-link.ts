import { map } from "rxjs";
import { type Link, linkPair, type World } from "tickwire";

/** A link to a world on which a test can change what the replica receives, and send bytes of its own. */
export function tappedLink(world: World<any, any>) {
  const [ours, theirs] = linkPair();
  const tap = {
    accepted: world.accept(ours),
    change: (packet: Uint8Array) => packet,
    inject: (packet: Uint8Array) => theirs.send(packet),
    link: {
      send: (bytes) => theirs.send(bytes),
      close: () => theirs.close(),
      bufferedAmount: 0,
      message$: theirs.message$.pipe(map((packet) => tap.change(packet))),
    } as Link,
  };
  return tap;
}

/** Lets what is in a `linkPair` arrive. */
export const delivered = () => new Promise((resolve) => setImmediate(resolve));
