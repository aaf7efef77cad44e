import { malformed, ProtocolError, Slab } from "../protocol/bits.js";
import { PendingCalls, type Responder } from "../protocol/calls.js";
import type { Catalog } from "../protocol/catalog.js";
import { Channel, type ChannelListener } from "../protocol/channel.js";
import { messageFrame } from "../protocol/frame-writer.js";
import type { Hello } from "../protocol/handshake.js";
import type { Message } from "../protocol/message.js";
import { allFinite } from "../schema/cells.js";
import type { Entity } from "../state/entity.js";
import type { Store } from "../state/store.js";
import type { Cancel } from "../transport/clock.js";
import { Upstream } from "./authority/upstream.js";
import type { WorldCore } from "./core.js";
import { Outbox } from "./frames/outbox.js";
import { Peer } from "./peer.js";
import { RateLimiter } from "./rate-limiter.js";
import { View } from "./view.js";
import type { Viewpoint } from "./visibility/viewpoint.js";

function unguessableToken(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Everything that the world keeps for one peer. It outlives a lost link by the grace period. */
export class Session implements ChannelListener, Responder {
  readonly peer: Peer;
  readonly token = unguessableToken();
  readonly catalog: Catalog;
  readonly store: Store;
  readonly channel: Channel;
  readonly views: readonly View[];
  readonly outbox: Outbox;
  readonly slab = new Slab();
  readonly calls: PendingCalls;
  readonly upstream: Upstream;
  readonly limiter: RateLimiter;
  readonly owned = new Set<Entity>();
  readonly report: (error: unknown) => void;
  viewpoint: Viewpoint | undefined;
  /** Bytes a second, and how many of them are unspent. */
  budget: number;
  credit = 0;
  wasTrimmed = false;
  lastFrameTick = 0;
  lastCommonTick = -1;
  nextFrame: Uint8Array | undefined;
  /** The replica paused its updates. */
  isHeld = false;
  announcedMasterId = 0;
  closeReason: string | undefined;
  private stalledMs = 0;
  /** How long it has waited for a first frame, up to the point where that is reported. */
  private unservedMs = 0;
  private cancelExpiry: Cancel | undefined;

  constructor(
    readonly core: WorldCore,
    readonly id: number,
    readonly hello: Pick<Hello, "canResume" | "loadsScenes">,
    data: unknown,
  ) {
    const { settings, store } = core;
    this.catalog = core.catalog;
    this.store = store;
    this.outbox = new Outbox(store);
    this.report = store.report;
    this.budget = settings.budget;
    this.channel = new Channel(settings.clock, this);
    this.calls = new PendingCalls(settings.clock, settings.callTimeout, store.report);
    this.limiter = new RateLimiter(
      settings.limits,
      () => settings.clock.now() / 1000,
      () => store.tick / store.tickRate,
    );
    this.views = core.tables.map((table) => new View(table));
    this.upstream = new Upstream(this);
    this.peer = new Peer(this, data);
  }

  viewOf({ net }: Entity): View {
    return this.views[net.table.type.index];
  }

  /** True for an entity that is despawning too, until its last frame is made. */
  maySee(entity: Entity): boolean {
    const { row } = entity.net;
    const view = this.viewOf(entity);
    return row >= 0 && (view.visible.has(row) || view.owned.has(row));
  }

  /** An id from the peer names only an entity that it may see. */
  find(id: number): Entity | undefined {
    const entity = this.store.find(id);
    return entity && this.maySee(entity) ? entity : undefined;
  }

  reply(message: Message): void {
    if (this.closeReason === undefined) this.outbox.push(message);
  }

  sendFrame(): void {
    const frame = this.nextFrame;
    this.nextFrame = undefined;
    if (this.outbox.isOverflowing) return this.close("more calls and events piled up than a peer may have waiting");
    if (!frame || this.closeReason !== undefined) return;
    this.stalledMs = 0;
    this.channel.send(frame);
  }

  /** Before a close, when there is no next frame to wait for. State and calls need a tick, and stay behind. */
  sendLastEvents(): void {
    if (this.closeReason !== undefined) return;
    const events = this.core.calls.eventsFor(this);
    if (events.length === 0) return;
    this.sendFrame();
    this.channel.send(messageFrame(events));
  }

  close(reason: string): void {
    if (this.closeReason !== undefined) return;
    this.closeReason = reason;
    this.cancelExpiry?.();
    this.channel.close(reason);
    this.calls.failAll("disconnected", `peer ${this.id} left: ${reason}`);
    this.core.roster.remove(this);
  }

  onResumed(): void {
    this.cancelExpiry?.();
    this.stalledMs = 0;
  }

  screen(packet: Uint8Array): void {
    this.limiter.admit(packet);
  }

  onFrame(frame: Uint8Array): void {
    const { dispatcher } = this.core;
    const messages = this.upstream.read(frame);
    this.limiter.charge(Math.max(0, messages.length - 1), 0);
    for (const message of messages) {
      if (!dispatcher.accepts(message)) malformed("it is not a client's to send");
      if (!allFinite(message.type.columns, message.cells)) malformed("it holds NaN or an infinity");
    }
    this.upstream.apply(() => {
      for (const message of messages) if (this.closeReason === undefined) dispatcher.dispatch(message, this, this);
    });
    // Replies also pile up in a world that is not stepping.
    if (this.upstream.isAheadOfWorld) this.outbox.checkBacklog();
    if (this.outbox.isOverflowing) this.sendFrame();
  }

  onViolation(error: Error): void {
    const isPeersFault = error instanceof ProtocolError;
    this.report(isPeersFault ? new ProtocolError(`Peer ${this.id} was closed. ${error.message}`) : error);
    this.close(isPeersFault ? error.message : "its message could not be handled");
  }

  onFarewell(reason: string): void {
    this.close(reason.slice(0, 200));
  }

  onLost(reason: string): void {
    const { clock, grace } = this.core.settings;
    if (!this.hello.canResume || grace === 0) return this.close(reason);
    this.cancelExpiry = clock.after(grace * 1000, () =>
      this.close(`${reason}, and it did not resume within ${grace} s`),
    );
  }

  onHeartbeat(intervalMs: number): void {
    const { stallTimeout } = this.core.settings;
    if (this.lastFrameTick === 0 && !this.isHeld) this.waitForFirstFrame(intervalMs);

    this.stalledMs = this.channel.isCongested ? this.stalledMs + intervalMs : 0;
    if (this.stalledMs > stallTimeout * 1000) this.close(`stalled: it took no frames for ${stallTimeout} s`);
  }

  private waitForFirstFrame(intervalMs: number): void {
    const { timeout } = this.core.settings;
    if (this.unservedMs >= timeout * 1000) return;
    this.unservedMs += intervalMs;
    if (this.unservedMs >= timeout * 1000)
      this.report(new Error(`Peer ${this.id} has waited ${timeout} s for a first frame: call world.start() or step()`));
  }
}
