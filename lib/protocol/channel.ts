import type { Cancel, Clock } from "../transport/clock.js";
import { BitReader, BitWriter, malformed } from "./bits.js";
import { Packet } from "./frame-format.js";
import { decodeClose } from "./handshake.js";
import type { Wire, WireListener } from "./wire.js";

const HEARTBEAT_MS = 1000;
/** A ping waits behind whatever is queued, so one this late means that frames are piling up. */
const LATE_PING_MS = 3000;
const MAX_BUFFERED_BYTES = 1 << 20;
const MAX_UNACKED_BYTES = 4 << 20;
/** What keeping a frame costs beside its bytes. */
const FRAME_OVERHEAD = 128;
const ACK_EVERY_BYTES = 64 << 10;

const reader = new BitReader();
const writer = new BitWriter();

export interface ChannelListener extends Omit<WireListener, "onPacket"> {
  /** Sees each packet first, and may throw to refuse it. */
  screen?(packet: Uint8Array): void;
  onFrame(frame: Uint8Array): void;
  /** The other side left on purpose. */
  onFarewell(reason: string): void;
  onHeartbeat?(intervalMs: number): void;
  onRoundTrip?(milliseconds: number): void;
}

/**
 * Carries frames exactly once and in order, across links: it keeps each until it is acknowledged,
 * and sends the rest again on a new link. While it is congested, its user must hold state back.
 */
export class Channel {
  received = 0;
  /** In milliseconds, smoothed. */
  roundTripTime: number | undefined;
  bytesSent = 0;
  bytesReceived = 0;
  private wire: Wire | undefined;
  private readonly unacked: Uint8Array[] = [];
  private unackedBytes = 0;
  private acked = 0;
  private bytesSinceAck = 0;
  private pingSentAt: number | undefined;
  // Counted in heartbeats, so that a pause of this process is not blamed on the other.
  private pingAgeMs = 0;
  private silenceMs = 0;
  private cancelHeartbeat: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly listener: ChannelListener,
  ) {}

  get isAttached(): boolean {
    return this.wire?.isOpen ?? false;
  }

  get isFull(): boolean {
    return this.unackedBytes > MAX_UNACKED_BYTES;
  }

  get isCongested(): boolean {
    return (
      !this.isAttached ||
      this.isFull ||
      this.pingAgeMs >= LATE_PING_MS ||
      this.wire!.bufferedAmount > MAX_BUFFERED_BYTES
    );
  }

  /** Throws if the other side cannot have received that many frames. */
  acknowledge(count: unknown): void {
    const newly = (count as number) - this.acked;
    if (!Number.isInteger(count) || newly < 0 || newly > this.unacked.length)
      malformed("an acknowledgement is out of range");
    for (const frame of this.unacked.splice(0, newly)) this.unackedBytes -= frame.length + FRAME_OVERHEAD;
    this.acked += newly;
  }

  /** Takes over a wire whose handshake is done, and sends what the other side lacks. */
  attach(wire: Wire, timeoutSeconds: number): void {
    this.close();
    this.wire = wire;
    wire.listener = {
      onPacket: (packet) => this.receive(packet),
      onViolation: (error) => this.listener.onViolation(error),
      onLost: (reason) => {
        this.cancelHeartbeat?.();
        this.listener.onLost(reason);
      },
    };
    this.silenceMs = this.pingAgeMs = 0;
    this.pingSentAt = undefined;
    this.beatLater(wire, timeoutSeconds * 1000);
    this.ping();
    for (const frame of this.unacked.slice()) this.transmit(frame);
  }

  send(frame: Uint8Array): void {
    this.unacked.push(frame);
    this.unackedBytes += frame.length + FRAME_OVERHEAD;
    this.transmit(frame);
  }

  /** With a reason, the other side knows not to come back. */
  close(reason?: string): void {
    this.cancelHeartbeat?.();
    this.wire?.close(reason === undefined ? undefined : { reason });
    if (reason !== undefined) this.unacked.length = 0;
  }

  private receive(packet: Uint8Array): void {
    this.listener.screen?.(packet);
    this.silenceMs = 0;
    this.bytesReceived += packet.length;
    const kind = packet[0];
    if (kind === Packet.Frame) {
      this.received++;
      if ((this.bytesSinceAck += packet.length + FRAME_OVERHEAD) >= ACK_EVERY_BYTES) this.signal(Packet.Ack);
      return this.listener.onFrame(packet);
    }
    if (kind === Packet.Close) return this.listener.onFarewell(decodeClose(packet).reason);
    if (kind !== Packet.Ping && kind !== Packet.Pong && kind !== Packet.Ack) malformed("it is of no known kind");
    reader.load(packet).read(8);
    this.acknowledge(reader.integer());
    reader.finish();
    if (kind === Packet.Ping) this.signal(Packet.Pong);
    else if (kind === Packet.Pong && this.pingSentAt !== undefined) this.measure(this.clock.now() - this.pingSentAt);
  }

  private measure(milliseconds: number): void {
    this.pingSentAt = undefined;
    this.pingAgeMs = 0;
    this.roundTripTime ??= milliseconds;
    this.roundTripTime += (milliseconds - this.roundTripTime) / 4;
    this.listener.onRoundTrip?.(milliseconds);
  }

  private beatLater(wire: Wire, timeoutMs: number): void {
    const interval = Math.max(1, Math.min(HEARTBEAT_MS, timeoutMs / 4));
    this.cancelHeartbeat = this.clock.after(interval, () => {
      if ((this.silenceMs += interval) > timeoutMs) return wire.lose(`nothing was heard for ${timeoutMs / 1000} s`);
      this.beatLater(wire, timeoutMs);
      if (this.pingSentAt === undefined) this.ping();
      else this.pingAgeMs += interval;
      this.listener.onHeartbeat?.(interval);
    });
  }

  private ping(): void {
    this.pingSentAt = this.clock.now();
    this.signal(Packet.Ping);
  }

  /** Every signal also acknowledges. */
  private signal(kind: number): void {
    this.bytesSinceAck = 0;
    writer.truncate(0);
    writer.write(kind, 8);
    writer.integer(this.received);
    this.transmit(writer.toBytes());
  }

  private transmit(packet: Uint8Array): void {
    if (!this.isAttached) return;
    this.bytesSent += packet.length;
    this.wire!.send(packet);
  }
}
