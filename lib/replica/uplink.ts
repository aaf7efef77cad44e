import { BitWriter } from "../protocol/bits.js";
import { beginFrame, finishFrame } from "../protocol/frame-writer.js";
import type { Message } from "../protocol/message.js";
import { allFinite } from "../schema/cells.js";
import type { ReplicaCore } from "./core.js";

const writer = new BitWriter();

/** What a replica sends: messages, and the state that it writes. A frame's tick is the last seen. */
export class Uplink {
  private messages: Message[] = [];
  /** Something other than a change is waiting for the next frame. */
  isPending = false;
  private isUrgent = false;
  private lastTick = 0;

  constructor(private readonly core: ReplicaCore) {}

  /** Sends a message with the next tick's frame. */
  queue(message: Message): void {
    if (!allFinite(message.type.columns, message.cells)) {
      throw new TypeError(`${message.type.label} holds NaN or an infinity, which no client may send`);
    }
    this.messages.push(message);
    this.isPending = true;
  }

  /** Sends a message now, after the changes that were made before it. */
  send(message: Message): void {
    this.queue(message);
    this.hurry();
  }

  hurry(): void {
    if (this.isUrgent) return;
    this.isUrgent = true;
    this.core.run(() => this.isUrgent && this.core.flush());
  }

  /** Before leaving, when there is no later moment to wait for. */
  sendLast(): void {
    this.core.authoring?.hurry();
    this.isUrgent = true;
    this.sendFrame(this.core.ticker?.tick ?? 0);
  }

  /** A congested link takes no plain changes. The next capture finds them all the same. */
  sendFrame(localTick: number): void {
    const { store, connection } = this.core;
    const { channel } = connection;
    const { messages, isUrgent } = this;
    this.isUrgent = false;
    if (!channel || !connection.welcome || (channel.isCongested && !isUrgent)) return;
    this.messages = [];
    this.isPending = false;
    const outgoing = this.core.authoring?.outgoing;
    outgoing?.capture(localTick);
    beginFrame(writer, store.tick - this.lastTick);
    const emptyLength = writer.length;
    outgoing?.write(writer);
    const frame =
      writer.length > emptyLength || messages.length > 0 ? finishFrame(writer, messages).toBytes() : undefined;
    outgoing?.settle(localTick);
    if (!frame) return;
    this.lastTick = store.tick;
    channel.send(frame);
  }

  clear(): void {
    this.messages = [];
    this.lastTick = 0;
    this.isUrgent = this.isPending = false;
  }
}
