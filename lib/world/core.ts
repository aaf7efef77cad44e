import { failedCall, routeCalls } from "../protocol/calls.js";
import { Catalog } from "../protocol/catalog.js";
import { Dispatcher, type Message } from "../protocol/message.js";
import type { Procedure } from "../schema/blueprint.js";
import type { Entity } from "../state/entity.js";
import type { CaptureRow, Home, OwnershipAction } from "../state/home.js";
import type { Side } from "../state/side.js";
import { Store } from "../state/store.js";
import { ClientWrites } from "./authority/client-writes.js";
import { Ownership } from "./authority/ownership.js";
import { Calls } from "./calls.js";
import { Families } from "./families.js";
import { Assembler } from "./frames/assembler.js";
import { Inputs } from "./inputs.js";
import { Population } from "./population.js";
import { Rewind } from "./rewind.js";
import { Roster } from "./roster.js";
import { Scenes } from "./scenes.js";
import type { Session } from "./session.js";
import type { Settings } from "./settings.js";
import { Visibility } from "./visibility/visibility.js";
import { WorldTable } from "./world-table.js";

/** Watches a world's ticks. */
interface TickObserver {
  beforeTick(): void;
  /** The frames are made, and the journals still hold the tick. */
  onFrames(): void;
  afterTick(): void;
}

/** The world's parts, and the order in which a tick runs them. */
export class WorldCore implements Home {
  readonly isReplaying = false;
  readonly catalog: Catalog;
  readonly store: Store;
  readonly tables: readonly WorldTable[];
  readonly dispatcher = new Dispatcher<Session>();
  readonly observers = new Set<TickObserver>();
  readonly roster = new Roster(this);
  readonly sessions = this.roster.sessions;
  readonly population = new Population(this);
  readonly visibility = new Visibility(this);
  readonly families: Families;
  readonly ownership: Ownership;
  readonly clientWrites: ClientWrites;
  readonly calls: Calls;
  readonly inputs: Inputs;
  readonly scenes: Scenes;
  readonly rewind: Rewind;
  nextFrameTick = 1;
  /** Set once the world has closed for good. */
  closeReason: string | undefined;
  private readonly assembler: Assembler;
  private isStepping = false;
  /** Getters and rules are running, and the tables must stay as they are. */
  private isLocked = false;

  constructor(
    readonly side: Side,
    readonly settings: Settings,
  ) {
    this.catalog = new Catalog(settings);
    this.store = new Store(this.catalog.types, this);
    this.store.tickRate = settings.tickRate;
    this.tables = this.store.tables.map((table) => new WorldTable(table, this.store));
    this.families = new Families(this.tables);
    this.ownership = new Ownership(this);
    this.clientWrites = new ClientWrites(this);
    this.calls = new Calls(this);
    this.inputs = new Inputs(this);
    this.scenes = new Scenes(this);
    this.rewind = new Rewind(this);
    this.assembler = new Assembler(this);
    this.dispatcher.on(this.catalog.messages.hold, (isHeld, session) => (session.isHeld = isHeld));
    for (const { blueprint } of this.catalog.types) routeCalls(blueprint);
  }

  step(whenUnheard: "throw" | "log"): void {
    if (this.isStepping) throw new Error("step() cannot be called during a tick");
    const { store } = this;
    this.isStepping = true;
    store.errors.hold();
    try {
      for (const observer of this.observers) observer.beforeTick();
      store.tick++;
      this.simulate();
      const { list: sessions } = this.roster;
      this.replicate(sessions);
      const batch = store.streams.take();
      for (const session of sessions) session.sendFrame();
      store.streams.emitSpawnsAndUpdates(batch);
      store.streams.emitDespawns(batch);
      for (const observer of this.observers) observer.afterTick();
    } finally {
      this.isStepping = this.isLocked = false;
      store.errors.release(whenUnheard);
    }
  }

  tableOf({ net }: Entity): WorldTable {
    return this.tables[net.table.type.index];
  }

  requireUnlocked(action: string): void {
    if (this.isLocked)
      throw new Error(`A getter or visibility rule cannot ${action}: do it in fixedUpdate or a subscriber`);
  }

  /** The messages of a peer's next frame. What is only ever the latest is not queued, but made now. */
  messagesFor(session: Session): Message[] {
    this.clientWrites.queueCorrections(session);
    const messages = session.outbox.take(session.views);
    this.scenes.announce(session, messages);
    const masterId = this.store.masterIds.value ?? 0;
    if (session.announcedMasterId !== masterId) messages.unshift(this.catalog.messages.master.create(masterId));
    session.announcedMasterId = masterId;
    return messages;
  }

  tickOf(): number {
    return this.store.tick;
  }

  hasStateAuthority({ net }: Entity): boolean {
    return net.ownerId === undefined || !net.table.blueprint.isShared;
  }

  hasInputAuthority(): boolean {
    return false;
  }

  captureOf(entity: Entity): CaptureRow {
    return { capture: this.tableOf(entity).capture, row: entity.net.row };
  }

  changeOwner(entity: Entity, action: OwnershipAction, peerId: number): Promise<void> {
    if (action === "request")
      return failedCall(this.store.report, "refused", "The world cannot own an entity: use releaseOwnership");
    this.ownership.assign(entity, peerId === 0 ? undefined : this.roster.require(peerId));
    return Promise.resolve();
  }

  call(entity: Entity, procedure: Procedure, args: unknown[], peerId?: number): unknown {
    return this.calls.call(entity, procedure, args, peerId);
  }

  seen(viewer: Entity, target: Entity, field: string): unknown {
    return this.rewind.valueAt(
      viewer.net.ownerId,
      this.inputs.viewTickOf(this.families.rootOf(viewer)) ?? this.inputs.viewTickOf(viewer),
      target,
      field,
    );
  }

  private simulate(): void {
    this.inputs.give();
    this.population.simulate();
    this.inputs.snap();
    this.population.dropDeadRefs();
  }

  private replicate(sessions: readonly Session[]): void {
    const { store, tables } = this;
    this.isLocked = true;
    this.clientWrites.findWorldWrites();
    this.visibility.prepare();
    for (const { capture } of tables) capture.run(store.tick);
    this.rewind.record();
    for (const session of sessions) this.visibility.update(session);
    this.calls.distribute(sessions);
    if (sessions.length > 0) for (const table of tables) table.encode();
    this.assembler.assemble(sessions);
    this.nextFrameTick = store.tick + 1;
    for (const observer of this.observers) observer.onFrames();
    for (const { table } of tables) store.streams.queueChanges(table, store.tick);
    for (const table of tables) this.settle(table, sessions);
    this.isLocked = false;
  }

  private settle(source: WorldTable, sessions: readonly Session[]): void {
    if (source.hasTurnover) {
      const { dying, table, index } = source;
      for (const { views } of sessions) views[index].release(dying);
      if (source.subObjectCount > 0) dying.forEach((row) => this.families.release(table.entities[row]!));
    }
    source.settle();
  }
}
