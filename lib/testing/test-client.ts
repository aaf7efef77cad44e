import { type Observable, Subject } from "rxjs";
import type { Replica } from "../replica/replica.js";
import { carriedPair } from "../transport/link-pair.js";
import type { Link } from "../transport/link.js";
import type { Peer } from "../world/peer.js";
import type { World } from "../world/world.js";
import type { VirtualClock } from "./virtual-clock.js";

export interface Conditions {
  /** The round trip, in seconds. */
  readonly latency?: number;
  /** Up to this many seconds more, at random, in each direction. Order is kept. */
  readonly jitter?: number;
}

/** One direction of one link. */
class Lane {
  isBlocked = false;
  isCut = false;
  private lastDue = 0;
  private readonly arrived: (() => void)[] = [];

  constructor(
    private readonly clock: VirtualClock,
    private readonly delayMs: () => number,
  ) {}

  readonly carry = (deliver: () => void): void => {
    this.lastDue = Math.max(this.lastDue, this.clock.now() + this.delayMs());
    this.clock.at(this.lastDue, () => {
      if (!this.isCut) this.arrived.push(deliver);
      this.drain();
    });
  };

  drain(): void {
    while (!this.isBlocked && this.arrived.length > 0) this.arrived.shift()!();
  }

  cut(): void {
    this.isCut = true;
    this.arrived.length = 0;
  }
}

/** A replica, its peer, and the simulated network between them. */
export class TestClient<Data = unknown, SceneData = unknown> implements Conditions {
  /** The world's handle on this client. */
  peer!: Peer<Data>;
  latency: number;
  jitter: number;
  /** Every packet that the world sends to this client, as it is sent. */
  readonly packets$: Observable<Uint8Array>;
  /** The bytes of those packets so far. */
  bytesReceived = 0;
  private readonly packets = new Subject<Uint8Array>();
  private stalled = false;
  private offlineUntil = -Infinity;
  private current: { readonly down: Lane; readonly up: Lane; readonly sever: () => void } | undefined;

  /** @internal */
  constructor(
    readonly replica: Replica<SceneData>,
    private readonly world: World<Data, SceneData>,
    private readonly clock: VirtualClock,
    private readonly random: () => number,
    { latency = 0, jitter = 0 }: Conditions,
  ) {
    this.latency = latency;
    this.jitter = jitter;
    this.packets$ = this.packets.asObservable();
  }

  get isStalled(): boolean {
    return this.stalled;
  }

  /** From a drop until the replica has a new link. */
  get isOffline(): boolean {
    return this.current?.down.isCut ?? false;
  }

  /** Stops reading, as a frozen tab does. What the world sends piles up in the link. */
  stall(): void {
    this.setStalled(true);
  }

  unstall(): void {
    this.setStalled(false);
  }

  /**
   * Cuts the link, losing what is in flight, and keeps the network down for `seconds`. The replica
   * then reconnects by itself. With `silently`, neither side is told, and heartbeats must find out.
   */
  drop(seconds = 0, { silently = false } = {}): void {
    this.offlineUntil = this.clock.now() + seconds * 1000;
    this.current?.down.cut();
    this.current?.up.cut();
    if (!silently) this.current?.sever();
  }

  /** @internal */
  readonly makeLink = (): Link => {
    if (this.clock.now() < this.offlineUntil) throw new Error("the network is down");
    const delayMs = () => (this.latency / 2 + this.jitter * this.random()) * 1000;
    const [down, up] = [new Lane(this.clock, delayMs), new Lane(this.clock, delayMs)];
    const [worldEnd, replicaEnd, sever] = carriedPair(down.carry, up.carry);
    const send = worldEnd.send.bind(worldEnd);
    worldEnd.send = (bytes) => {
      this.bytesReceived += bytes.length;
      this.packets.next(bytes);
      send(bytes);
    };
    down.isBlocked = this.stalled;
    this.current = { down, up, sever };
    this.world.accept(worldEnd).then(
      (peer) => (this.peer = peer),
      () => {},
    );
    return replicaEnd;
  };

  private setStalled(isStalled: boolean): void {
    this.stalled = isStalled;
    if (!this.current) return;
    this.current.down.isBlocked = isStalled;
    this.current.down.drain();
  }
}
