import type { Observable } from "rxjs";
import type { EventType } from "../protocol/catalog.js";
import { requireArgument, type Snapshot, type Writable } from "../schema/field-type.js";
import { type Entity, type EntityClass, type FieldName, nameOf } from "../state/entity.js";
import { idOf, type Init, initialize, type PeerLike, Side, type SpawnOptions } from "../state/side.js";
import type { Store } from "../state/store.js";
import { isTypeOf } from "../state/table.js";
import type { Cancel } from "../transport/clock.js";
import { linkPair } from "../transport/link-pair.js";
import type { Link } from "../transport/link.js";
import { Admission } from "./admission.js";
import type { Received } from "./calls.js";
import { WorldCore } from "./core.js";
import type { Peer } from "./peer.js";
import type { WorldScenes } from "./scenes.js";
import { type LinkInfo, settingsFrom, type WorldOptions } from "./settings.js";
import { startLoop } from "./tick-loop.js";
import type { Rule } from "./world-table.js";

/** Holds the true state, and replicates it to its peers. */
export class World<Data = unknown, SceneData = unknown> extends Side {
  /** @internal */
  readonly core: WorldCore;
  /** @internal */
  readonly store: Store;
  readonly scenes: WorldScenes<SceneData>;
  /** Emits as soon as a peer is admitted, so what is spawned for it is in its first frame. */
  readonly peerJoined$: Observable<Peer<Data>>;
  /** Emits when a peer has left for good, just before its entities despawn. */
  readonly peerLeft$: Observable<Peer<Data>>;
  private stopLoop: Cancel | undefined;

  constructor(options: WorldOptions<Data, SceneData>) {
    super();
    this.core = new WorldCore(this, settingsFrom(options));
    this.store = this.core.store;
    this.scenes = this.core.scenes as unknown as WorldScenes<SceneData>;
    this.peerJoined$ = this.store.errors.guard(this.core.roster.joins as Observable<Peer<Data>>);
    this.peerLeft$ = this.store.errors.guard(this.core.roster.leaves as Observable<Peer<Data>>);
  }

  /** In order of joining. It includes those that may still resume. */
  get peers(): Peer<Data>[] {
    return this.core.roster.list.map(({ peer }) => peer as Peer<Data>);
  }

  spawn<E extends Entity>(Class: new () => E, init?: NoInfer<Init<E>>, options: SpawnOptions = {}): E {
    const { type } = this.store.tableOf(Class);
    const { owner, parent, persistent } = options;
    const entity = new type.Class() as E;
    return this.core.population.spawn(entity, this.core.tables[type.index], { owner, parent, persistent }, () =>
      initialize(entity, init),
    );
  }

  despawn(entity: Entity): void {
    this.store.requireOwn(entity);
    if (this.core.scenes.isGlobal(entity))
      throw new Error(`${nameOf(entity)} is a global instance, which lasts as long as the world`);
    this.core.population.despawn(entity, "despawned");
  }

  sync(entity: Entity, { force = false } = {}): void {
    this.store.requireOwn(entity);
    if (entity.net.isSpawned) this.core.tableOf(entity).capture.flush(entity.net.row, force);
  }

  /** @internal What a transport may buffer of one message. A message a little too large gets the world's own reason. */
  get maxPayload(): number {
    return Math.min(2 ** 30, Math.max(1 << 20, 4 * this.core.settings.limits.maxMessageBytes));
  }

  /** One tick, synchronously: `fixedUpdate`, capture, send, then the streams. */
  step(): void {
    this.core.step("throw");
  }

  /** Steps at `tickRate`, without drift, until `stop`. */
  start(): void {
    if (this.core.closeReason !== undefined) return;
    this.stopLoop ??= startLoop(this.core.settings.clock, this.tickRate, () => this.core.step("log"));
  }

  stop(): void {
    this.stopLoop?.();
    this.stopLoop = undefined;
  }

  /** Stops, closes every peer, and admits no more. */
  close(reason = "the world closed"): void {
    this.core.closeReason ??= reason;
    this.stop();
    for (const peer of this.peers) peer.close(reason);
  }

  /** Runs the handshake on a link. `info` goes to `authenticate`. */
  accept(link: Link, info: LinkInfo = {}): Promise<Peer<Data>> {
    return new Admission(this.core, link, info).peer as Promise<Peer<Data>>;
  }

  /** A link to this world for a player in the same process: `replica.connect(world.localLink())`. */
  localLink(): Link {
    const [ours, theirs] = linkPair();
    void this.accept(ours);
    return theirs;
  }

  /** The peers that could see the entity at the last tick. */
  observersOf(entity: Entity): Peer<Data>[] {
    return this.peers.filter((peer) => peer.sees(entity));
  }

  /** Hides entities of a class from the peers for which `rule` is false. Returns a way to undo it. */
  addRule<E extends Entity>(Class: EntityClass<E>, rule: (entity: E, peer: Peer<Data>) => boolean): () => void {
    this.of(Class);
    const tables = this.core.tables.filter(({ table }) => isTypeOf(table.type, Class));
    for (const { rules } of tables) rules.add(rule as Rule);
    return () => tables.forEach(({ rules }) => rules.delete(rule as Rule));
  }

  /** Overrides the class's `priority` for one entity. */
  setPriority(entity: Entity, priority: number): void {
    this.store.requireOwn(entity);
    requireArgument(priority > 0 && priority < Infinity, `A priority must be a number above 0, not ${priority}`);
    if (entity.net.isSpawned) this.core.tableOf(entity).priorities.set(entity.net.row, priority);
  }

  /** A field as the peer saw it when giving its current input. See also `net.seen`. */
  seenBy<E extends Entity, K extends FieldName<E>>(peer: PeerLike, target: E, field: K): Snapshot<E[K]> {
    const { roster, inputs, rewind } = this.core;
    return rewind.valueAt(idOf(peer), inputs.viewTickFor(roster.require(peer)), target, field) as Snapshot<E[K]>;
  }

  /** The events of this type that clients send. */
  on<T>(event: EventType<T>): Observable<Received<T, Data>> {
    return this.core.calls.on(event) as Observable<Received<T, Data>>;
  }

  /** Sends an event with the next frame, to every peer or to those given. */
  emit<T>(
    event: EventType<T>,
    payload: NoInfer<Writable<T>>,
    options?: { readonly to: PeerLike | readonly PeerLike[] },
  ): void {
    const to = options && [options.to].flat().flatMap((peer) => this.core.sessions.get(idOf(peer)) ?? []);
    this.core.calls.emit(event, payload, to);
  }
}
