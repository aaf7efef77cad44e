import { malformed } from "../protocol/bits.js";
import { DEFAULT_CALL_TIMEOUT } from "../protocol/calls.js";
import { Catalog, type Schema } from "../protocol/catalog.js";
import type { Welcome } from "../protocol/handshake.js";
import { Dispatcher, type Message } from "../protocol/message.js";
import { Mirror } from "../protocol/mirror.js";
import type { Procedure } from "../schema/blueprint.js";
import type { Scope } from "../schema/field-type.js";
import { valueOf } from "../state/assign.js";
import { type Entity, nameOf } from "../state/entity.js";
import { toError } from "../state/errors.js";
import type { DespawnReason } from "../state/events.js";
import type { CaptureRow, Home, OwnershipAction } from "../state/home.js";
import type { Side } from "../state/side.js";
import { Store } from "../state/store.js";
import type { Table } from "../state/table.js";
import { type Clock, systemClock } from "../transport/clock.js";
import { Calls } from "./calls.js";
import { Connection, type ConnectionListener } from "./connection.js";
import { Population } from "./population.js";
import type { Procedures } from "./procedures.js";
import { SceneState } from "./scene-state.js";
import type { Authoring } from "./shared-mode/authoring.js";
import type { Ticker } from "./ticker.js";
import { Uplink } from "./uplink.js";

export interface ReplicaOptions<SceneData = unknown> extends Schema<SceneData> {
  /** Seconds to wait for the reply to a call. The default is 10. */
  readonly callTimeout?: number;
  readonly clock?: Clock;
}

/** How a Timeline, a recorder or stats follow a replica. It is all that they cost one without them. */
export interface ReplicaObserver {
  beforeFrame?(): void;
  /** The frame is applied, the journals still hold it, and no stream has emitted. */
  onFrame?(frame: Uint8Array): void;
  afterFrame?(): void;
  onRoundTrip?(milliseconds: number): void;
  onOwnerKnown?(entity: Entity, isOwn: boolean): void;
  /** A playback has jumped, so the next frame does not follow from the last. */
  onSeek?(): void;
  onClosed?(): void;
}

/** What prediction knows while it runs a tick. */
interface PredictedTick {
  readonly tick: number;
  readonly isReplaying: boolean;
}

/** A replica's parts, and the order in which a frame runs them. */
export class ReplicaCore implements Home, ConnectionListener {
  readonly catalog: Catalog;
  readonly clock: Clock;
  readonly store: Store;
  readonly mirror: Mirror;
  // A frame's messages run in four stages: to finish applying it, before its streams, between its
  // updates and its despawns, and last.
  readonly repairs = new Dispatcher<Scope>();
  readonly notices = new Dispatcher<Scope>();
  readonly handlers = new Dispatcher<Scope>();
  readonly conclusions = new Dispatcher<Scope>();
  readonly observers = new Set<ReplicaObserver>();
  readonly uplink = new Uplink(this);
  readonly connection: Connection;
  readonly population: Population;
  readonly calls: Calls;
  readonly scene: SceneState;
  readonly report: (error: unknown) => void;
  // What a game does not use is not here, and not in its bundle. Each part fills in its own.
  procedures: Procedures | undefined;
  authoring: Authoring | undefined;
  ticker: Ticker | undefined;
  instanceFor: ((id: number, table: Table) => Entity | undefined) | undefined;
  isLoading = false;
  predicting: PredictedTick | undefined;
  lookBack: ((viewer: Entity, target: Entity, field: string) => unknown) | undefined;
  /** The milliseconds by which frames come, where that is not the clock: a playback has a speed, and pauses. */
  streamTime: (() => number) | undefined;
  /** Frames that came while updates were paused. */
  heldFrames: Uint8Array[] | undefined;
  private readonly jobs: (() => unknown)[] = [];
  private isRunning = false;

  constructor(
    readonly side: Side,
    options: ReplicaOptions,
  ) {
    const catalog = (this.catalog = new Catalog(options));
    const store = (this.store = new Store(catalog.types, this));
    this.report = store.report;
    this.clock = options.clock ?? systemClock;
    this.mirror = new Mirror({ messageTypes: catalog.messageTypes, tableAt: (index) => store.tables[index] });
    this.connection = new Connection(catalog, this.clock, this);
    this.population = new Population(this);
    this.calls = new Calls(this, options.callTimeout ?? DEFAULT_CALL_TIMEOUT);
    this.scene = new SceneState(this);
    this.notices.on(catalog.messages.master, (id) => store.masterIds.next(id || undefined));
    this.conclusions.on(catalog.messages.joined, () => this.connection.onJoined());
    for (const { blueprint } of catalog.types) {
      blueprint.procedures[0]?.install(this as never);
      if (typeof blueprint.options.authority === "object") blueprint.options.authority.install(this as never);
    }
  }

  get peerId(): number | undefined {
    return this.connection.channel && this.connection.welcome?.peerId;
  }

  get isReplaying(): boolean {
    return this.predicting?.isReplaying ?? false;
  }

  /** Runs a job now, or after the one that is running: a subscriber may call anything. */
  run(job: () => unknown): void {
    if (this.isRunning) return void this.jobs.push(job);
    const { errors } = this.store;
    this.isRunning = true;
    for (let next: typeof job | undefined = job; next; next = this.jobs.shift()) {
      errors.hold();
      errors.attempt(next);
      errors.release("log");
    }
    this.isRunning = false;
  }

  /** Sends this client's changes and messages, and reports the changes. */
  flush(): void {
    this.uplink.sendFrame(this.ticker?.tick ?? 0);
    this.publish([]);
  }

  onWelcome({ tickRate }: Welcome): void {
    this.store.tickRate = tickRate;
    this.store.tick = 0;
    if (this.heldFrames) this.uplink.send(this.catalog.messages.hold.create(true));
  }

  onFrame(frame: Uint8Array): void {
    const { channel } = this.connection;
    if (this.heldFrames) this.heldFrames.push(frame);
    else this.run(() => this.connection.channel === channel && this.apply(frame));
  }

  onRoundTrip(milliseconds: number): void {
    for (const observer of this.observers) observer.onRoundTrip?.(milliseconds);
  }

  onClosed(reason: string): void {
    this.heldFrames &&= [];
    this.run(() => {
      this.ticker?.stop();
      this.streamTime = undefined;
      this.population.evictAll();
      this.mirror.clear();
      this.uplink.clear();
      this.authoring?.clear();
      this.calls.pending.failAll("disconnected", reason);
      for (const observer of this.observers) observer.onClosed?.();
      this.publish([]);
      this.scene.clear();
      if (this.store.masterIds.value !== undefined) this.store.masterIds.next(undefined);
      if (!this.connection.channel) this.connection.states.next({ status: "closed", reason });
    });
  }

  onOwnerKnown(entity: Entity): void {
    const isOwn = this.hasInputAuthority(entity);
    this.authoring?.onOwnerKnown(entity, isOwn);
    for (const observer of this.observers) observer.onOwnerKnown?.(entity, isOwn);
  }

  onDeparted(entity: Entity, reason: DespawnReason): void {
    this.authoring?.onDeparted(entity, reason);
    this.scene.onDeparted(entity, reason);
    if (entity.net.meta.ownerId !== 0) for (const observer of this.observers) observer.onOwnerKnown?.(entity, false);
  }

  tickOf(entity: Entity): number {
    const { row } = entity.net;
    return row >= 0 && this.population.tableOf(entity).simulated.has(row)
      ? (this.predicting ?? this.ticker!).tick
      : this.store.tick;
  }

  hasStateAuthority(entity: Entity): boolean {
    return entity.net.table.blueprint.isShared && this.hasInputAuthority(entity);
  }

  hasInputAuthority({ net }: Entity): boolean {
    return net.ownerId !== undefined && net.ownerId === this.peerId;
  }

  captureOf(entity: Entity): CaptureRow | undefined {
    return this.authoring?.entities.get(entity);
  }

  changeOwner(entity: Entity, action: OwnershipAction, peerId: number): Promise<void> {
    const { ownership } = this.catalog.messages;
    this.authoring?.flushLast(this.store.familyOf(entity));
    const request = (call: number) =>
      ownership.create({ call, id: entity.net.id, isRequest: action === "request", peerId });
    return this.calls.request(`The ${action} of ${nameOf(entity)}`, request, entity);
  }

  // The world runs the same fixedUpdate, and makes those calls itself.
  call(entity: Entity, procedure: Procedure, args: unknown[], peerId?: number): unknown {
    return this.predicting ? Promise.resolve() : this.procedures!.call(entity, procedure, args, peerId);
  }

  seen(viewer: Entity, target: Entity, name: string): unknown {
    return this.lookBack ? this.lookBack(viewer, target, name) : valueOf(target, { name });
  }

  private apply(frame: Uint8Array): void {
    for (const observer of this.observers) observer.beforeFrame?.();
    let messages: Message[];
    try {
      messages = this.mirror.read(frame);
      const stages = [this.repairs, this.notices, this.handlers, this.conclusions];
      if (!messages.every((message) => stages.some((stage) => stage.accepts(message))))
        malformed("it is not a world's to send");
    } catch (error) {
      return this.connection.fail(toError(error));
    }
    this.store.tick = this.mirror.tick;
    this.population.applyFrame();
    this.dispatch(this.repairs, messages, this.store);
    for (const observer of this.observers) observer.onFrame?.(frame);
    this.publish(messages);
    for (const observer of this.observers) observer.afterFrame?.();
  }

  private publish(messages: readonly Message[]): void {
    const { store, population } = this;
    const { streams } = store;
    population.refreshReferences();
    for (const { table, isEcho } of population.tables) {
      streams.queueChanges(table, store.tick, isEcho);
      table.journal.clear();
    }
    this.authoring?.outgoing.onPublished();
    population.detachDeparted();
    this.mirror.settle();
    const batch = streams.take();
    // A call may concern an entity that the same frame despawns.
    const scope = messages.length === 0 ? store : batch.withDespawned;
    this.dispatch(this.notices, messages, scope);
    population.callHooks("onSpawned");
    streams.emitSpawnsAndUpdates(batch);
    this.dispatch(this.handlers, messages, scope);
    population.callHooks("onDespawned");
    streams.emitDespawns(batch);
    this.calls.failFor(batch);
    this.dispatch(this.conclusions, messages, scope);
  }

  private dispatch(stage: Dispatcher<Scope>, messages: readonly Message[], scope: Scope): void {
    for (const message of messages)
      if (stage.accepts(message)) this.store.errors.attempt(() => stage.dispatch(message, scope, scope));
  }
}
