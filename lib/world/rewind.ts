import { valueOf } from "../state/assign.js";
import type { Entity } from "../state/entity.js";
import { History, isTrackable } from "../state/history.js";
import type { WorldCore } from "./core.js";

/** Lag compensation: the recent past of the classes that have `rewind`. */
export class Rewind {
  private readonly histories: readonly (History | undefined)[];
  private readonly maxTicks: number;

  constructor(private readonly core: WorldCore) {
    const { settings, store } = core;
    this.maxTicks = Math.ceil(settings.maxRewind * settings.tickRate);
    this.histories = core.tables.map(({ table, periods }) => {
      if (!table.blueprint.options.rewind) return undefined;
      const history = new History(table, periods, this.maxTicks + 2, store);
      for (const field of table.blueprint.stateFields) if (isTrackable(field)) history.track(field, 0);
      return history;
    });
  }

  /** Call after the capture. */
  record(): void {
    const { tick } = this.core.store;
    this.histories.forEach((history, index) => {
      if (!history) return;
      this.core.tables[index].capture.fresh.forEach((row) => history.start(row, tick));
      history.record(tick);
    });
  }

  /** With no view tick, as for a bot, it is the present. */
  valueAt(viewerId: number | undefined, viewTick: number | undefined, target: Entity, name: string): unknown {
    const { store } = this.core;
    store.requireOwn(target);
    const { table, row, type } = target.net;
    const field = table.blueprint.field(name);
    const history = this.histories[table.type.index];
    if (viewTick === undefined) return valueOf(target, field);
    if (!history) throw new TypeError(`${type} keeps no history: give it @Synchronized({ rewind: true })`);
    const isNew = row < 0 || this.core.tableOf(target).capture.fresh.has(row);
    // What the viewer simulates itself, it does not see late.
    const isViewers = target.net.ownerId === viewerId && table.blueprint.isRunByOwner;
    if (isNew || isViewers || !isTrackable(field)) return valueOf(target, field);
    const track = history.track(field, store.tick);
    return track.sample(row, track.momentOf(row, Math.max(viewTick, store.tick - this.maxTicks)), undefined);
  }
}
