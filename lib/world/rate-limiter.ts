import { ProtocolError } from "../protocol/bits.js";
import type { Limits } from "./settings.js";

/** A link that stalls delivers in a burst afterwards, so this many seconds' worth may come at once. */
export const BURST_SECONDS = 4;

/** Two token buckets, of messages and of bytes. */
export class RateLimiter {
  private messages: number;
  private bytes: number;
  private lastSeconds: number;
  private lastTickSeconds: number;

  /** Both give seconds. A world that is stepped by hand can run far ahead of the clock. */
  constructor(
    private readonly limits: Limits,
    private readonly seconds: () => number,
    private readonly tickSeconds: () => number,
  ) {
    this.messages = limits.maxMessagesPerSecond * BURST_SECONDS;
    this.bytes = limits.maxBytesPerSecond * BURST_SECONDS;
    this.lastSeconds = seconds();
    this.lastTickSeconds = tickSeconds();
  }

  admit(packet: Uint8Array): void {
    const { maxMessageBytes, maxMessagesPerSecond, maxBytesPerSecond } = this.limits;
    if (packet.length > maxMessageBytes) {
      throw new ProtocolError(`A message of ${packet.length} bytes is over maxMessageBytes (${maxMessageBytes})`);
    }
    const [seconds, tickSeconds] = [this.seconds(), this.tickSeconds()];
    const passed = Math.max(seconds - this.lastSeconds, tickSeconds - this.lastTickSeconds, Number.MIN_VALUE);
    this.lastSeconds = seconds;
    this.lastTickSeconds = tickSeconds;
    this.messages = Math.min(this.messages + passed * maxMessagesPerSecond, BURST_SECONDS * maxMessagesPerSecond);
    this.bytes = Math.min(this.bytes + passed * maxBytesPerSecond, BURST_SECONDS * maxBytesPerSecond);
    this.charge(1, packet.length);
  }

  charge(messages: number, bytes: number): void {
    const { maxMessagesPerSecond, maxBytesPerSecond } = this.limits;
    if ((this.messages -= messages) < 0)
      throw new ProtocolError(`Messages came faster than maxMessagesPerSecond (${maxMessagesPerSecond})`);
    if ((this.bytes -= bytes) < 0)
      throw new ProtocolError(`Bytes came faster than maxBytesPerSecond (${maxBytesPerSecond})`);
  }
}
