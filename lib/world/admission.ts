import { malformed } from "../protocol/bits.js";
import { reasonText } from "../protocol/catalog.js";
import { Packet } from "../protocol/frame-format.js";
import { decodeHello, encodeJson, type Hello, PROTOCOL_VERSION } from "../protocol/handshake.js";
import type { Manifest } from "../protocol/manifest.js";
import { Wire, type WireListener } from "../protocol/wire.js";
import { Refusal } from "../state/errors.js";
import type { Cancel } from "../transport/clock.js";
import type { Link } from "../transport/link.js";
import type { WorldCore } from "./core.js";
import type { Peer } from "./peer.js";
import type { Session } from "./session.js";
import type { LinkInfo } from "./settings.js";

const MAX_HELLO_BYTES = 64 << 10;

/** One link's handshake. It ends in a new peer, a resumed one or a refusal. */
export class Admission implements WireListener {
  readonly peer: Promise<Peer>;
  private readonly wire: Wire;
  private readonly cancelTimeout: Cancel;
  private resolve!: (peer: Peer) => void;
  private reject!: (error: Error) => void;
  private hasHello = false;

  constructor(
    private readonly core: WorldCore,
    link: Link,
    private readonly info: LinkInfo,
  ) {
    const { clock, timeout } = core.settings;
    this.peer = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));
    // A stranger's bad handshake must not become an unhandled rejection.
    this.peer.catch(() => {});
    this.wire = new Wire(link, this);
    this.cancelTimeout = clock.after(timeout * 1000, () => this.refuse(`the handshake took more than ${timeout} s`));
    this.wire.listen();
  }

  onPacket(packet: Uint8Array): void {
    if (packet[0] === Packet.Close) return this.refuse("the client left during the handshake");
    if (this.hasHello) malformed("it came before the welcome");
    if (packet.length > MAX_HELLO_BYTES)
      return this.refuse(`the hello, with its auth, is over ${MAX_HELLO_BYTES} bytes`);
    this.hasHello = true;
    const hello = decodeHello(packet);
    if (hello.version !== PROTOCOL_VERSION) {
      return this.refuse(
        `the world speaks protocol ${PROTOCOL_VERSION} and the client ${hello.version}: update the older one`,
      );
    }
    if (hello.token === undefined) this.authenticate(hello);
    else this.resume(hello);
  }

  onViolation(error: Error): void {
    this.refuse(error.message);
  }

  onLost(reason: string): void {
    this.refuse(reason);
  }

  private authenticate(hello: Hello): void {
    const { settings, store } = this.core;
    if (!settings.authenticate) return this.admit(hello, undefined);
    new Promise((resolve) => resolve(settings.authenticate!(hello.auth, this.info)))
      .then((data) => {
        if (data === undefined || data === null || data === false) throw new Refusal("authentication was refused");
        this.admit(hello, data);
      })
      .catch((error: unknown) => {
        if (!(error instanceof Refusal)) store.report(error);
        this.refuse(error instanceof Refusal ? reasonText(error.message) : "authentication failed");
      });
  }

  private admit(hello: Hello, data: unknown): void {
    const { catalog, roster, closeReason } = this.core;
    if (!this.wire.isOpen) return;
    if (closeReason !== undefined) return this.refuse(closeReason);
    if (hello.hash !== catalog.hash) return this.refuse("the layouts differ", catalog.manifest);
    const session = roster.create(hello, data);
    if (this.welcome(session)) roster.add(session);
  }

  private resume({ token, received }: Hello): void {
    const session = this.core.roster.withToken(token);
    if (!session)
      return this.refuse("the peer can no longer resume: its grace period is over, or the world is another");
    session.channel.acknowledge(received);
    this.welcome(session);
  }

  private welcome(session: Session): boolean {
    const { catalog, tables, settings } = this.core;
    const { tickRate, timeout, grace } = settings;
    const { id: peerId, token, channel } = session;
    const periods = tables.map((table) => table.periods);
    const { manifest } = catalog;
    const { received } = channel;
    this.wire.send(
      encodeJson(Packet.Welcome, {
        version: PROTOCOL_VERSION,
        manifest,
        peerId,
        tickRate,
        periods,
        token,
        received,
        timeout,
        grace,
      }),
    );
    if (!this.wire.isOpen) return false;
    this.cancelTimeout();
    session.onResumed();
    channel.attach(this.wire, timeout);
    this.resolve(session.peer);
    return session.closeReason === undefined;
  }

  private refuse(reason: string, manifest?: Manifest): void {
    this.cancelTimeout();
    this.wire.close({ reason, manifest });
    this.reject(new Error(`The client was not admitted: ${reason}`));
  }
}
