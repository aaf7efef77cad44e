import type { Field } from "../../schema/blueprint.js";
import { allFinite } from "../../schema/cells.js";
import { valueOf } from "../../state/assign.js";
import { Entity, nameOf } from "../../state/entity.js";
import { isTrackable } from "../../state/history.js";
import type { Table } from "../../state/table.js";
import type { Track } from "../../state/track.js";
import type { ReplicaCore, ReplicaObserver } from "../core.js";
import { type Simulator, tickerOf } from "../ticker.js";
import { Cursor } from "./cursor.js";
import { LocalMotion } from "./local-motion.js";
import { MirrorHistory } from "./mirror-history.js";
import { Predictor } from "./predictor.js";
import { MAX_JITTER_SECONDS, TickClock } from "./tick-clock.js";

/** Longer than the remote time can lag, and as long as a world looks back by default. */
const HISTORY_SECONDS = 1;
/** For the two samples that a moment lies between. */
const SPARE_SAMPLES = 2;

/** Ties a Timeline's clock, histories and prediction to a replica's frames and ticks. */
export class Playout implements ReplicaObserver, Simulator {
  /** These stand still between two calls of `advance`, so that one picture shows one moment. */
  localTime = 0;
  remoteTime = 0;
  readonly predictor: Predictor;
  private readonly motions = new Map<Entity, LocalMotion>();
  private readonly cursor: Cursor;
  private clock: TickClock | undefined;
  private histories: (MirrorHistory | undefined)[] = [];
  /** For each class, the tracks of the fields that have been rendered. They are too few for a Map to pay. */
  private rendered: Track[][];
  private advancedAt = -Infinity;

  constructor(private readonly core: ReplicaCore) {
    this.predictor = new Predictor(core, this.motions);
    this.cursor = new Cursor(core.store);
    this.rendered = core.store.tables.map(() => []);
    core.observers.add(this);
    tickerOf(core).simulator = this;
    core.lookBack = (viewer, target, name) => this.lookBack(viewer, target, name);
    if (core.store.tick === 0 || core.peerId === undefined) return;
    this.noteFrame();
    for (const entity of core.store.streams.of(Entity)) this.onOwnerKnown(entity, entity.net.hasInputAuthority);
  }

  get isActive(): boolean {
    return this.predictor.predictions.size > 0;
  }

  get jitter(): number {
    return this.clock?.jitter ?? 0;
  }

  get worldTime(): number {
    return this.clock?.worldTime(this.now()) ?? 0;
  }

  pace(): number {
    if (!this.clock) return this.core.store.tick;
    this.clock.advance(this.now());
    return this.clock.local.value;
  }

  takeJump(): boolean {
    const local = this.clock?.local;
    const hasJumped = local?.hasJumped ?? false;
    if (local) local.hasJumped = false;
    return hasJumped;
  }

  advance(): void {
    this.advancedAt = this.now();
    tickerOf(this.core).advance();
    this.show();
  }

  beforeTick(tick: number): void {
    for (const motion of this.motions.values()) motion.beforeTick();
    if (this.clock?.isMeasured) this.predictor.step(tick, this.remoteTime);
  }

  onFrame(): void {
    const { store, mirror } = this.core;

    this.noteFrame();
    for (const { table } of mirror.touched) this.histories[table.type.index]?.recordFrame(store.tick);
    this.predictor.reconcile(this.localTime);
  }

  onRoundTrip(milliseconds: number): void {
    this.clock?.noteRoundTrip((milliseconds / 1000) * this.core.store.tickRate);
  }

  onOwnerKnown(entity: Entity, isOwn: boolean): void {
    this.predictor.onOwnerKnown(entity, isOwn);
    if (!isOwn) this.motions.delete(entity);
  }

  onClosed(): void {
    this.onSeek();
  }

  onSeek(): void {
    this.advancedAt = -Infinity;
    this.clock = undefined;
    this.localTime = this.remoteTime = 0;
    this.histories = [];
    this.rendered = this.rendered.map(() => []);
    this.predictor.clear();
  }

  isSimulated(entity: Entity): boolean {
    return this.core.population.tableOf(entity).simulated.has(entity.net.row);
  }

  render(entity: Entity, name: string, out: unknown): unknown {
    const { table, row } = this.cursor.moveTo(entity);
    const { index } = table.type;
    const track = this.renderedTrack(table, name);
    if (!track) return valueOf(entity, { name });
    if (row < 0 || this.core.population.tables[index].simulated.has(row))
      return this.renderLocal(entity, track.field, out);
    return track.sample(row, track.show(row, this.remoteTime), out);
  }

  input(entity: Entity, changes: object): void {
    const prediction = this.predictor.predictions.get(entity);
    if (!entity.net.isSpawned) return;
    if (!prediction) throw new Error(`This client does not own ${nameOf(entity)}, so it cannot give it input`);
    const { type, blueprint } = entity.net.table;
    const label = `${type.key}.${blueprint.input!.name}`;
    const cells = prediction.buffer.cellsFor(changes, label, this.core.store);
    if (!allFinite(blueprint.input!.type.columns, cells))
      throw new TypeError(`${label} holds NaN or an infinity, which no client may send`);
    prediction.buffer.push(cells);
    prediction.aimedAt = this.remoteTime;
  }

  private renderLocal(entity: Entity, field: Field, out: unknown): unknown {
    const { store } = this.core;
    const motion = this.motions.get(entity) ?? new LocalMotion(entity, store, store.tickRate);
    // What moves only by plain writes, such as a cursor, is shown as it is.
    const isTicked = entity.net.row >= 0 && entity.fixedUpdate !== Entity.prototype.fixedUpdate;
    if (isTicked) this.motions.set(entity, motion);
    return motion.render(
      field,
      this.localTime,
      Math.max(0, Math.min(1, this.localTime + 1 - tickerOf(this.core).tick)),
      out,
    );
  }

  private lookBack(viewer: Entity, target: Entity, name: string): unknown {
    this.core.store.requireOwn(target);
    const { table, row } = target.net;
    const track = this.trackOf(table, name);
    if (!track || row < 0 || this.isSimulated(target)) return valueOf(target, { name });
    const viewTick =
      (this.core.predicting && this.predictor.predictions.get(viewer)?.current?.viewTick) ?? this.remoteTime;
    return track.sample(row, track.momentOf(row, viewTick), undefined);
  }

  private renderedTrack(table: Table, name: string): Track | undefined {
    const tracks = this.rendered[table.type.index];
    for (let i = 0; i < tracks.length; i++) if (tracks[i].field.name === name) return tracks[i];
    const track = this.trackOf(table, name);
    if (track) tracks.push(track);
    return track;
  }

  private trackOf(table: Table, name: string): Track | undefined {
    const { store, connection } = this.core;
    const { index } = table.type;
    const field = table.blueprint.field(name);
    if (!isTrackable(field)) return undefined;
    const depth = Math.ceil(HISTORY_SECONDS * store.tickRate) + SPARE_SAMPLES;
    const history = (this.histories[index] ??= new MirrorHistory(
      this.core.mirror.tableAt(index),
      connection.welcome?.periods[index] ?? [],
      depth,
      store,
    ));
    return history.track(field, store.tick);
  }

  private noteFrame(): void {
    const { store, connection } = this.core;
    if (!this.clock) {
      this.clock = new TickClock(store.tickRate);
      // What is rounded is there to be drawn, so its history is ready for its first render.
      for (const table of store.tables) {
        for (const { name, type } of table.blueprint.stateFields) if (type.rounds) this.trackOf(table, name);
      }
      const roundTrip = connection.channel?.roundTripTime;
      if (roundTrip !== undefined) this.onRoundTrip(roundTrip);
    }
    this.clock.noteFrame(store.tick, this.now());
    // A client that is not drawing still needs times that move.
    if (this.now() - this.advancedAt > MAX_JITTER_SECONDS * store.tickRate) this.show();
  }

  private show(): void {
    this.localTime = this.pace() - 1;
    this.remoteTime = this.clock?.remote.value ?? 0;
  }

  private now(): number {
    return ((this.core.streamTime?.() ?? this.core.clock.now()) / 1000) * this.core.store.tickRate;
  }
}
