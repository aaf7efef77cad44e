import { BehaviorSubject } from "rxjs";
import { malformed } from "../protocol/bits.js";
import type { Catalog } from "../protocol/catalog.js";
import { Channel, type ChannelListener } from "../protocol/channel.js";
import { Packet } from "../protocol/frame-format.js";
import {
  decodeClose,
  decodeWelcome,
  encodeJson,
  type Hello,
  PROTOCOL_VERSION,
  type Welcome,
} from "../protocol/handshake.js";
import { describeMismatch } from "../protocol/manifest.js";
import { Wire } from "../protocol/wire.js";
import { toError } from "../state/errors.js";
import type { Cancel, Clock } from "../transport/clock.js";
import type { Link } from "../transport/link.js";
import { webSocketLink } from "../transport/websocket-link.js";

const HANDSHAKE_MS = 15_000;
const RESUME_ATTEMPT_MS = 5000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

export interface ConnectionState {
  readonly status: "closed" | "connecting" | "connected" | "reconnecting";
  /** Why it closed, or lost its link. */
  readonly reason?: string;
}

/** A URL, or a function that makes a link, can reconnect. A single link cannot. */
export type Target = string | URL | Link | (() => Link | Promise<Link>);

export interface ConnectionListener extends Pick<ChannelListener, "onFrame" | "onRoundTrip"> {
  onWelcome(welcome: Welcome): void;
  onClosed(reason: string): void;
  report(error: unknown): void;
}

/** A replica's link to its world: the handshake, and getting back when the link is lost. */
export class Connection {
  readonly states = new BehaviorSubject<ConnectionState>({ status: "closed" });
  channel: Channel | undefined;
  welcome: Welcome | undefined;
  private joining: { resolve(): void; reject(error: Error): void } | undefined;
  private makeLink!: () => Link | Promise<Link>;
  private hello!: Hello;
  /** Ends the handshake, or the wait for the next one, that is under way. */
  private abandon: ((reason?: string) => void) | undefined;

  constructor(
    private readonly catalog: Catalog,
    private readonly clock: Clock,
    private readonly listener: ConnectionListener,
  ) {}

  connect(target: Target, extras: Pick<Hello, "auth" | "loadsScenes">): Promise<void> {
    if (this.channel) return Promise.reject(new Error("This replica is connected already: close it first"));
    const isUrl = typeof target === "string" || target instanceof URL;
    this.makeLink = isUrl ? () => webSocketLink(target) : typeof target === "function" ? target : () => target;
    this.hello = {
      version: PROTOCOL_VERSION,
      hash: this.catalog.hash,
      canResume: isUrl || typeof target === "function",
      ...extras,
    };
    this.welcome = undefined;
    this.channel = new Channel(this.clock, {
      onFrame: (frame) => this.listener.onFrame(frame),
      onRoundTrip: (milliseconds) => this.listener.onRoundTrip?.(milliseconds),
      onViolation: (error) => this.fail(error),
      onFarewell: (reason) => this.close(reason),
      onLost: (reason) => this.reconnect(reason),
    });
    return new Promise((resolve, reject) => {
      this.joining = { resolve, reject };
      this.states.next({ status: "connecting" });
      if (this.channel) this.attempt(this.hello, HANDSHAKE_MS, (reason) => this.close(reason));
    });
  }

  onJoined(): void {
    // With no welcome, this is still the last connection's frame: a subscriber has connected anew.
    if (!this.joining || !this.welcome) return;
    this.joining.resolve();
    this.joining = undefined;
    if (this.channel!.isAttached) this.states.next({ status: "connected" });
  }

  /** The other side broke the protocol. */
  fail(error: Error): void {
    this.listener.report(error);
    this.close(error.message);
  }

  close(reason: string): void {
    const { channel, joining } = this;
    if (!channel) return;
    this.channel = this.joining = undefined;
    this.abandon?.(reason);
    channel.close(reason);
    joining?.reject(new Error(`Could not connect: ${reason}`));
    this.listener.onClosed(reason);
  }

  private reconnect(reason: string): void {
    const { clock, channel } = this;
    const { token, grace, timeout, peerId } = this.welcome!;
    if (!this.hello.canResume || grace === 0) return this.close(reason);
    // The world may take as long as its timeout to notice, and only then starts the grace period.
    const deadline = clock.now() + (grace + timeout) * 1000;
    // Peers that were dropped together come back spread out.
    const spread = 0.5 + ((peerId * 0.618) % 1);
    const retry = (delay: number): void => {
      if (clock.now() > deadline) return this.close(`${reason}, and the world could not be reached again`);
      const hello = { version: PROTOCOL_VERSION, hash: this.hello.hash, token, received: channel!.received };
      const next = () => retry(Math.min(LONGEST_RETRY_MS, delay * 2));
      this.abandon = clock.after(delay * spread, () => this.attempt(hello, RESUME_ATTEMPT_MS, next), true);
    };
    retry(FIRST_RETRY_MS);
    this.states.next({ status: "reconnecting", reason });
  }

  /** A refusal is final. `onLost` is for a link that failed before any answer. */
  private attempt(hello: Hello, timeoutMs: number, onLost: (reason: string) => void): void {
    let wire: Wire | undefined;
    let isOver = false;
    const cancelTimeout: Cancel = this.clock.after(timeoutMs, () =>
      lose(`no answer came within ${timeoutMs / 1000} s`),
    );
    const end = (): void => {
      isOver = true;
      this.abandon = undefined;
      cancelTimeout();
    };
    const lose = (reason: string): void => {
      if (isOver) return;
      end();
      wire?.close();
      onLost(reason);
    };
    this.abandon = (reason) => {
      end();
      wire?.close(reason === undefined ? undefined : { reason });
    };
    const start = (link: Link): void => {
      if (isOver) return link.close();
      wire = new Wire(link, {
        onPacket: (answer) => this.receiveAnswer(answer, wire!, end),
        onViolation: (error) => this.fail(error),
        onLost: lose,
      });
      wire.send(encodeJson(Packet.Hello, hello));
      wire.listen();
    };
    try {
      const link = this.makeLink();
      if (link instanceof Promise) link.then(start).catch((error: unknown) => lose(toError(error).message));
      else start(link);
    } catch (error) {
      lose(toError(error).message);
    }
  }

  private receiveAnswer(packet: Uint8Array, wire: Wire, endAttempt: () => void): void {
    if (packet[0] === Packet.Close) {
      const { reason, manifest } = decodeClose(packet);
      return this.close(manifest ? `${reason}: ${describeMismatch(manifest, this.catalog.manifest)}` : reason);
    }
    const welcome = decodeWelcome(packet);
    const channel = this.channel!;
    if (welcome.version !== PROTOCOL_VERSION)
      malformed(`it is of protocol ${welcome.version}, not ${PROTOCOL_VERSION}`);
    channel.acknowledge(welcome.received);
    endAttempt();
    const isResumed = this.welcome !== undefined;
    if (!isResumed) this.listener.onWelcome((this.welcome = welcome));
    channel.attach(wire, welcome.timeout);
    if (isResumed && channel.isAttached) this.states.next({ status: this.joining ? "connecting" : "connected" });
  }
}
