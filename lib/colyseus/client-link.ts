import type { Client, ClientPrivate } from "@colyseus/core";
import type { WebSocket } from "ws";
import { Inbox } from "../transport/inbox.js";
import type { Link } from "../transport/link.js";
import { CONSENTED, MESSAGE_TYPE } from "./codes.js";
import { PieceJoiner } from "./pieces.js";

/** The world's end of a link to a room's client. It lasts exactly as long as one socket. */
export class ClientLink implements Link {
  private readonly inbox = new Inbox();
  readonly message$ = this.inbox.message$;
  failure: string | undefined;
  // Kept, because Colyseus points a client that reconnects at its new socket.
  private readonly socket: WebSocket;
  private readonly joiner: PieceJoiner;

  constructor(
    private readonly client: Client,
    maxPacketBytes: number,
  ) {
    this.socket = client.ref as WebSocket;
    this.joiner = new PieceJoiner(maxPacketBytes);
    if (typeof this.socket.bufferedAmount !== "number") {
      throw new Error(
        "hostWorld cannot tell how much this Colyseus transport has queued for a client: give the server a WebSocketTransport from @colyseus/ws-transport",
      );
    }
  }

  get bufferedAmount(): number {
    return this.socket.bufferedAmount;
  }

  send(bytes: Uint8Array): void {
    if (!this.inbox.isClosed) this.client.sendBytes(MESSAGE_TYPE, bytes);
  }

  /** With a reason, the client leaves the room. Without, its SDK sees a broken socket and reconnects. */
  close(reason?: string): void {
    if (this.inbox.isClosed) return;
    this.inbox.close();
    if (reason === undefined) this.socket.terminate();
    else this.client.leave(CONSENTED);
  }

  receive(message: Uint8Array): void {
    if (this.inbox.isClosed) return;
    // The world's limits govern its packets. A room's maxMessagesPerSecond is left to the room's own messages.
    const counted = this.client as Client & ClientPrivate;
    if (counted._numMessagesLastSecond) counted._numMessagesLastSecond--;
    const packet = this.joiner.add(message);
    if (packet) this.inbox.deliver(packet);
  }

  /** Colyseus is done with the socket, and closes it itself. */
  onSocketGone(code: number | undefined): void {
    this.failure ??= `Colyseus close code ${code}`;
    this.inbox.close();
  }
}
