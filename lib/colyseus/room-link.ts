import type { Room } from "@colyseus/sdk";
import { Packet } from "../protocol/frame-format.js";
import { encodeJson } from "../protocol/handshake.js";
import { systemClock } from "../transport/clock.js";
import { Inbox } from "../transport/inbox.js";
import type { Link } from "../transport/link.js";
import { MAY_TRY_RECONNECT } from "./codes.js";
import { messagesFor } from "./pieces.js";

const OPENING_MS = 2000;

/** The room's socket of the moment. Only the WebSocket transport has one. */
export function socketOf(room: Room): WebSocket | undefined {
  return (room.connection.transport as { ws?: WebSocket }).ws;
}

/**
 * A replica's end of a link through a room. It waits for a socket and ends with it: the SDK's
 * reconnection loses what was in flight, which only a new link's handshake makes good.
 */
export class RoomLink implements Link {
  private readonly inbox = new Inbox();
  readonly message$ = this.inbox.message$;
  failure: string | undefined;
  private isOpen = false;
  private readonly unsent: Uint8Array[] = [];

  constructor(private readonly room: Room) {}

  get bufferedAmount(): number {
    return this.unsent.reduce((sum, { length }) => sum + length, socketOf(this.room)?.bufferedAmount ?? 0);
  }

  send(bytes: Uint8Array): void {
    const { connection } = this.room;
    if (this.inbox.isClosed) return;
    if (!this.isOpen) this.unsent.push(bytes);
    else if (connection.isOpen) for (const message of messagesFor(bytes)) connection.send(message);
  }

  /** After a farewell the world ends the seat. Without one, the socket is given up for a new one. */
  close(reason?: string): void {
    const wasOpen = this.isOpen;
    this.end();
    if (reason !== undefined) return;
    if (wasOpen) this.room.connection.close(MAY_TRY_RECONNECT);
    else this.retryIfStuck();
  }

  openIfConnected(): void {
    const { connection, reconnection } = this.room;
    if (this.inbox.isClosed || !connection.isOpen || reconnection.isReconnecting) return;
    this.isOpen = true;
    for (const packet of this.unsent.splice(0)) this.send(packet);
  }

  receive(packet: Uint8Array): void {
    if (this.isOpen) this.inbox.deliver(packet);
  }

  /** The SDK also reports each retry that fails, which a waiting link outlasts. */
  onDrop(code: number): void {
    if (!this.isOpen) return;
    this.failure = `Colyseus close code ${code}`;
    this.end();
  }

  /** Says farewell on the world's behalf, so that the replica does not try to resume. */
  onLeave(reason: string): void {
    this.inbox.deliver(encodeJson(Packet.Close, { reason }));
    this.end();
  }

  /** The SDK would wait for ever for a socket to open. One that has only just begun gets its chance. */
  private retryIfStuck(): void {
    const socket = socketOf(this.room);
    if (!socket) return;
    systemClock.after(OPENING_MS, () => {
      if (socket.readyState === socket.CONNECTING) this.room.connection.close(MAY_TRY_RECONNECT);
    });
  }

  private end(): void {
    this.isOpen = false;
    this.inbox.close();
  }
}
