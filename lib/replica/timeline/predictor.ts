import { Subject } from "rxjs";
import type { Field } from "../../schema/blueprint.js";
import { unshareFields } from "../../state/assign.js";
import type { Entity } from "../../state/entity.js";
import { VIEW_LAG_SCALE } from "../../state/input-buffer.js";
import type { ReplicaCore } from "../core.js";
import { tickerOf } from "../ticker.js";
import type { LocalMotion } from "./local-motion.js";
import { Prediction } from "./prediction.js";

/** With no word from the world for this long, prediction stands still. */
const MAX_LEAD_SECONDS = 3;
const MAX_VIEW_LAG = 0xffff;

/** The world's state at a tick was not what was predicted for it. */
export interface Correction {
  readonly entity: Entity;
  readonly tick: number;
  readonly fields: readonly string[];
}

/** Runs owned entities ahead of the world, and rolls them back together when it disagrees. */
export class Predictor {
  readonly predictions = new Map<Entity, Prediction>();
  readonly corrections = new Subject<Correction>();
  /** The last tick that the entities have run. */
  private tick = 0;

  constructor(
    private readonly core: ReplicaCore,
    private readonly motions: ReadonlyMap<Entity, LocalMotion>,
  ) {}

  onOwnerKnown(entity: Entity, isOwn: boolean): void {
    const { population, store } = this.core;
    const { table, row, isSpawned } = entity.net;
    const prediction = this.predictions.get(entity);
    if (!table.blueprint.input || isOwn === (prediction !== undefined)) return;
    population.tableOf(entity).simulated.toggle(row, isOwn);
    if (isOwn) {
      this.predictions.set(entity, new Prediction(entity, store, (field) => this.isSentEachTick(entity, field)));
      return tickerOf(this.core).wake();
    }
    this.predictions.delete(entity);
    if (this.core.peerId === undefined) return;
    store.errors.attempt(() => {
      prediction!.buffer.give(entity, prediction!.buffer.neutral, store);
      unshareFields(entity, table.blueprint, false);
    });
    if (isSpawned) population.takeBack(entity);
    else population.tableOf(entity).assignRow(row);
  }

  /** Samples and sends each input, and runs the tick with it. */
  step(tick: number, viewTick: number): void {
    const { store, catalog, uplink, connection } = this.core;
    if (this.predictions.size === 0 || tick <= store.tick || tick - store.tick > MAX_LEAD_SECONDS * store.tickRate)
      return;
    if (connection.channel?.isCongested) return;
    for (const [entity, prediction] of this.predictions) {
      const { type, blueprint } = entity.net.table;
      const input = prediction.buffer.take();
      const viewLag = Math.min(
        MAX_VIEW_LAG,
        Math.max(0, Math.round((tick - (prediction.aimedAt ?? viewTick)) * VIEW_LAG_SCALE)),
      );
      prediction.aimedAt = undefined;
      prediction.steps.set(tick, { input, viewTick: tick - viewLag / VIEW_LAG_SCALE });
      const value = blueprint.input!.type.read(input, 0, undefined, store);
      uplink.queue(catalog.inputs.get(type)!.create({ id: entity.net.id, tick, viewLag, value }, store));
    }
    for (let skipped = Math.max(this.tick, store.tick) + 1; skipped < tick; skipped++) this.simulate(skipped, true);
    this.simulate(tick, false);
  }

  /** Call when a frame is applied. `time` is the local render time. */
  reconcile(time: number): void {
    if (this.predictions.size === 0) return;
    const { store } = this.core;
    const { tick } = store;
    const corrections: Correction[] = [];
    const teleported = new Set<Entity>();
    let isKnown = true;
    for (const [entity, prediction] of this.predictions) {
      const fields = prediction.confirm(tick);
      if (!fields || prediction.isAheadOfGroups(tick)) isKnown = false;
      if (fields?.length) corrections.push({ entity, tick, fields });
      const { table, row } = entity.net;
      const { teleports } = table.metaOf(row);
      if (teleports !== prediction.teleports) teleported.add(entity);
      prediction.teleports = teleports;
    }
    if (isKnown && corrections.length === 0) return;
    const finishers = Array.from(this.predictions.keys(), (entity) =>
      this.motions.get(entity)?.correct(time, teleported.has(entity)),
    );
    this.replay(tick);
    for (const finish of finishers) finish?.();
    if (corrections.length > 0)
      this.core.run(() => corrections.forEach((correction) => this.corrections.next(correction)));
  }

  clear(): void {
    this.tick = 0;
  }

  private isSentEachTick({ net }: Entity, { sync, position, to }: Field): boolean {
    const { type, blueprint } = net.table;
    const periods = this.core.connection.welcome?.periods[type.index] ?? [];
    const isRated = (net.meta.period || periods[0]) > 1 || periods[1 + position] > 1;
    const section = blueprint.sections.findIndex((it) => it.to === to);
    const isOptedOut = sync.oneTime || sync.manual || blueprint.options.manual;
    return !isRated && !isOptedOut && this.core.mirror.tableAt(type.index).holds(net.row, section);
  }

  private replay(from: number): void {
    const { store } = this.core;
    const until = Math.min(tickerOf(this.core).tick, from + Math.floor(MAX_LEAD_SECONDS * store.tickRate));
    for (const prediction of this.predictions.values()) {
      store.errors.attempt(() => prediction.rollBack());
      store.streams.watchers.recheck(prediction.entity);
      this.motions.get(prediction.entity)?.beforeTick();
    }
    this.tick = from;
    for (let tick = from + 1; tick <= until; tick++) this.simulate(tick, true);
  }

  private simulate(tick: number, isReplaying: boolean): void {
    const { core, predictions } = this;
    const { store } = core;
    core.predicting = { tick, isReplaying };
    for (const prediction of predictions.values()) {
      if (isReplaying) this.motions.get(prediction.entity)?.beforeTick();
      store.errors.attempt(() => prediction.giveInput(tick));
    }
    for (const entity of predictions.keys()) store.simulate(entity);
    for (const prediction of predictions.values()) store.errors.attempt(() => prediction.finishTick(tick));
    for (const entity of predictions.keys()) store.streams.watchers.recheck(entity);
    core.predicting = undefined;
    this.tick = tick;
  }
}
