import type { Client, Deferred, Room } from "@colyseus/core";
import type { Peer } from "../world/peer.js";
import type { LinkInfo } from "../world/settings.js";
import type { World } from "../world/world.js";
import { ClientLink } from "./client-link.js";
import { ABNORMAL_CLOSURE, CONSENTED, GOING_AWAY, JOINED, MAY_TRY_RECONNECT, WITH_ERROR } from "./codes.js";

/** What `authenticate` is told of a link in a room. */
export interface RoomLinkInfo extends LinkInfo {
  readonly client: Client;
}

interface Seat {
  readonly sessionId: string;
  readonly peer: Peer;
  /** Keeps the seat while its client is away. */
  reservation?: Deferred<Client>;
}

/** Keeps a room's seats and a world's peers in step: a seat has one peer, and they end together. */
export class Seats {
  /** Colyseus makes a client for each socket. */
  private readonly links = new WeakMap<Client, ClientLink>();
  private readonly bySessionId = new Map<string, Seat>();
  private readonly byPeer = new Map<Peer, Seat>();

  constructor(
    private readonly room: Room,
    private readonly world: World,
  ) {
    world.peerLeft$.subscribe((peer) => this.vacate(peer));
  }

  onMessage(client: Client, message: Uint8Array): void {
    // Until then Colyseus queues what is sent, where bufferedAmount does not see it. The SDK waits too.
    if (client.state !== JOINED) return;
    try {
      (this.links.get(client) ?? this.open(client)).receive(message);
    } catch (error) {
      this.world.store.report(error);
      client.leave(WITH_ERROR, "the room cannot host a world: see the server's errors");
    }
  }

  /** A new replica takes the seat over, as after a page reload. */
  onNewReplica({ sessionId }: Client): void {
    const seat = this.bySessionId.get(sessionId);
    if (!seat) return;
    this.forget(seat);
    seat.peer.close("a new replica took its seat");
  }

  /** Keeps the seat for as long as its peer may resume. Resolves to whether the client came back. */
  async onSocketGone(client: Client, code: number | undefined): Promise<boolean> {
    this.links.get(client)?.onSocketGone(code);
    const seat = this.bySessionId.get(client.sessionId);
    // The SDK also retries after a close with no code, but that is how `client.leave()` kicks.
    const isAccident = code === ABNORMAL_CLOSURE || code === GOING_AWAY || code === MAY_TRY_RECONNECT;
    if (!seat || !isAccident) return false;
    try {
      await (seat.reservation = this.room.allowReconnection(client, "manual"));
      return true;
    } catch {
      return false;
    } finally {
      seat.reservation = undefined;
    }
  }

  onLeft(client: Client, code: number | undefined): void {
    this.links.get(client)?.onSocketGone(code);
    this.bySessionId.get(client.sessionId)?.peer.close("the client left the room");
  }

  private open(client: Client): ClientLink {
    const link = new ClientLink(client, this.world.maxPayload);
    this.links.set(client, link);
    const info: RoomLinkInfo = { client };
    this.world.accept(link, info).then(
      (peer) => this.seat(peer, client.sessionId),
      () => {},
    );
    return link;
  }

  private seat(peer: Peer, sessionId: string): void {
    if (peer.closeReason !== undefined) return;
    const seat = this.byPeer.get(peer) ?? { sessionId, peer };
    if (seat.sessionId !== sessionId) return peer.close("it resumed from another seat of the room");
    this.byPeer.set(peer, seat);
    this.bySessionId.set(sessionId, seat);
  }

  private vacate(peer: Peer): void {
    const seat = this.byPeer.get(peer);
    if (!seat) return;
    this.forget(seat);
    // A reservation that Colyseus refused outright is a plain promise.
    seat.reservation?.reject?.(new Error(`The seat's peer left: ${peer.closeReason}`));
    this.room.clients.get(seat.sessionId)?.leave(CONSENTED);
  }

  private forget({ sessionId, peer }: Seat): void {
    this.bySessionId.delete(sessionId);
    this.byPeer.delete(peer);
  }
}
