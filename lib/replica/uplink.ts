import { FrameWriter } from "../protocol/frame-writer.js";
import type { Message } from "../protocol/message.js";
import { allFinite } from "../schema/cells.js";
import type { EntityType } from "../state/table.js";
import type { ReplicaCore } from "./core.js";
import { OutgoingTable } from "./outgoing-table.js";

const writer = new FrameWriter();

/** What a replica sends: messages, and the state that it writes. A frame's tick is the last seen. */
export class Uplink {
  /** In the order of the classes. */
  private tables: OutgoingTable[] = [];
  private messages: Message[] = [];
  /** Something other than a change is waiting for the next frame. */
  isPending = false;
  private isUrgent = false;
  private lastTick = 0;

  constructor(private readonly core: ReplicaCore) {}

  tableOf(type: EntityType): OutgoingTable {
    let table = this.tables.find((it) => it.table.type === type);
    if (table) return table;
    this.tables.push((table = new OutgoingTable(type, this.core.store)));
    this.tables.sort((a, b) => a.table.type.index - b.table.type.index);
    return table;
  }

  /** Sends a message with the next tick's frame. */
  queue(message: Message): void {
    if (!allFinite(message.type.columns, message.cells)) {
      throw new TypeError(`${message.type.label} holds NaN or an infinity, which no client may send`);
    }
    this.messages.push(message);
    this.isPending = true;
  }

  markPending(): void {
    this.isPending = true;
    this.core.ticker.wake();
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

  /** A congested link takes no plain changes. The next capture finds them all the same. */
  sendFrame(localTick: number): void {
    const { store, connection } = this.core;
    const { channel } = connection;
    const { tables, messages, isUrgent } = this;
    this.isUrgent = false;
    if (!channel || !connection.welcome || (channel.isCongested && !isUrgent)) return;
    this.messages = [];
    this.isPending = false;
    for (const { capture } of tables) capture.run(localTick);
    writer.begin(store.tick - this.lastTick);
    for (const table of tables) table.write(writer);
    const frame = writer.hasBlocks || messages.length > 0 ? writer.finish(messages) : undefined;
    for (const table of tables) {
      store.streams.queueChanges(table.table, localTick, table.isMuted);
      table.settle();
    }
    if (!frame) return;
    this.lastTick = store.tick;
    channel.send(frame);
  }

  onPublished(): void {
    for (const table of this.tables) table.onPublished();
  }

  clear(): void {
    this.tables = [];
    this.messages = [];
    this.lastTick = 0;
    this.isUrgent = this.isPending = false;
  }
}
