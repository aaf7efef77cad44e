import { Subject } from "rxjs";
import type { Hello } from "../protocol/handshake.js";
import { MAX_PEER_ID } from "../state/ids.js";
import { idOf, type PeerLike } from "../state/side.js";
import type { WorldCore } from "./core.js";
import { Peer } from "./peer.js";
import { Session } from "./session.js";

/** Who is in the world. The peer that has been there longest is the master client. */
export class Roster {
  /** In order of joining. */
  readonly sessions = new Map<number, Session>();
  readonly joins = new Subject<Peer>();
  readonly leaves = new Subject<Peer>();
  private readonly byToken = new Map<string, Session>();
  private lastId = 0;
  private listed: Session[] | undefined;

  constructor(private readonly core: WorldCore) {}

  /** A list that later joins and leaves do not change. */
  get list(): readonly Session[] {
    return (this.listed ??= [...this.sessions.values()]);
  }

  get master(): Session | undefined {
    return this.sessions.values().next().value;
  }

  withToken(token: unknown): Session | undefined {
    return this.byToken.get(token as string);
  }

  require(peer: PeerLike): Session {
    const session = this.sessions.get(idOf(peer));
    if (session && (!(peer instanceof Peer) || peer === session.peer)) return session;
    throw new Error(`Peer ${idOf(peer)} is not in this world: it may have left`);
  }

  create({ canResume, loadsScenes }: Hello, data: unknown): Session {
    do this.lastId = (this.lastId % MAX_PEER_ID) + 1;
    while (this.sessions.has(this.lastId));
    const session = new Session(this.core, this.lastId, { canResume, loadsScenes }, data);
    session.outbox.pushWhenCaughtUp(this.core.catalog.messages.joined.create(true));
    return session;
  }

  add(session: Session): void {
    this.sessions.set(session.id, session);
    this.byToken.set(session.token, session);
    this.listed = undefined;
    this.core.scenes.welcome(session);
    this.elect();
    if (session.closeReason === undefined) this.joins.next(session.peer);
    this.core.scenes.onJoined(session);
  }

  /** Subscribers hear of it while the peer's entities are still there to be saved. */
  remove(session: Session): void {
    if (!this.sessions.delete(session.id)) return;
    this.byToken.delete(session.token);
    this.listed = undefined;
    this.core.visibility.forget(session);
    this.leaves.next(session.peer);
    this.elect();
    this.core.ownership.onLeft(session);
    this.core.scenes.forget(session);
  }

  private elect(): void {
    const { masterIds } = this.core.store;
    if (masterIds.value === this.master?.id) return;
    this.core.ownership.onMasterChanged();
    masterIds.next(this.master?.id);
  }
}
