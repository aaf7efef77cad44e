import { Subject } from "rxjs";
import { type Clock, type Link, type Peer, Replica, type ReplicaOptions, type World } from "tickwire";

/** Time stands still in a benchmark, so that no heartbeat falls into a measurement. */
export const stillClock: Clock = { now: () => 0, after: () => () => {} };

/** A real replica, whose packets are handed over by the benchmark, so that each side is timed alone. */
export class BenchClient {
  replica: Replica;
  peer: Peer;
  bytes = 0;
  bytesSent = 0;
  private readonly down: Uint8Array[] = [];
  private readonly up: Uint8Array[] = [];
  private toReplica = new Subject<Uint8Array>();
  private readonly toWorld = new Subject<Uint8Array>();

  constructor(world: World, options: ReplicaOptions, setUp?: (replica: Replica) => unknown) {
    const link = (message$, send): Link => ({ message$, send, close() {}, bufferedAmount: 0 });
    this.replica = new Replica({ clock: stillClock, ...options });
    setUp?.(this.replica);
    void world.accept(link(this.toWorld, (bytes) => ((this.bytes += bytes.length), this.down.push(bytes))));
    this.replica
      .connect(link(this.toReplica, (bytes) => ((this.bytesSent += bytes.length), this.up.push(bytes))))
      .catch(() => {});
    this.deliverToWorld();
    this.peer = world.peers.at(-1)!;
    this.deliverToReplica();
  }

  deliverToReplica() {
    while (this.down.length > 0) this.toReplica.next(this.down.shift()!);
  }

  deliverToWorld() {
    while (this.up.length > 0) this.toWorld.next(this.up.shift()!);
  }

  /** It goes on acknowledging frames, and drops them unread. */
  stopDecoding() {
    (this.replica as any).core.onFrame = () => {};
  }

  /** Lets the replica be collected, while the world keeps its peer. */
  forgetReplica() {
    this.replica = undefined!;
    this.toReplica = new Subject();
  }
}
