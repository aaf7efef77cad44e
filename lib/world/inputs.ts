import type { InputMessage } from "../protocol/catalog.js";
import type { Cells } from "../schema/cells.js";
import { snapFields } from "../state/assign.js";
import type { Entity } from "../state/entity.js";
import { InputBuffer, VIEW_LAG_SCALE } from "../state/input-buffer.js";
import type { EntityType } from "../state/table.js";
import type { WorldCore } from "./core.js";
import type { Session } from "./session.js";

const MAX_QUEUED_SECONDS = 4;
/** For this long a missing input is taken to be the last one, and after it to be neutral. */
const REPEAT_SECONDS = 0.5;

interface Sample {
  readonly tick: number;
  readonly viewTick: number;
  readonly cells: Cells;
}

interface Control {
  readonly buffer: InputBuffer;
  readonly queue: Sample[];
  lastQueuedTick: number;
  lastHeardTick: number;
  /** The moment that the player was looking at when giving the current input. */
  viewTick: number | undefined;
}

/** Gives each predicted entity one input a tick, so that sending more gains nothing. */
export class Inputs {
  private readonly controls = new Map<Entity, Control>();

  constructor(private readonly core: WorldCore) {
    for (const [type, message] of core.catalog.inputs) {
      core.dispatcher.on(message, (input, session) => this.receive(type, input, session));
    }
  }

  viewTickOf(entity: Entity): number | undefined {
    return this.controls.get(entity)?.viewTick;
  }

  /** A peer that gives no input is taken to see the world one round trip late. */
  viewTickFor({ owned, peer }: Session): number {
    for (const entity of owned) {
      const viewTick = this.viewTickOf(entity);
      if (viewTick !== undefined) return viewTick;
    }
    const { tick, tickRate } = this.core.store;
    return tick - 1 - (peer.roundTripTime ?? 0) * tickRate;
  }

  begin(entity: Entity): void {
    const { blueprint } = entity.net.table;
    if (!blueprint.input) return;
    this.controls.set(entity, {
      buffer: new InputBuffer(blueprint),
      queue: [],
      lastQueuedTick: 0,
      lastHeardTick: 0,
      viewTick: undefined,
    });
    this.setPredicted(entity, true);
  }

  end(entity: Entity): void {
    const { buffer } = this.controls.get(entity) ?? {};
    if (!buffer) return;
    this.controls.delete(entity);
    this.setPredicted(entity, false);
    this.core.store.errors.attempt(() => buffer.give(entity, buffer.neutral, this.core.store));
  }

  /** Call before the tick's `fixedUpdate`. A late input counts for this tick. */
  give(): void {
    const { store } = this.core;
    for (const [entity, control] of this.controls) {
      const { buffer, queue } = control;
      if (control.viewTick !== undefined) control.viewTick++;
      while (queue.length > 0 && queue[0].tick <= store.tick) {
        const { cells, viewTick } = queue.shift()!;
        buffer.push(cells);
        control.viewTick = viewTick;
        control.lastHeardTick = store.tick;
      }
      if (store.tick - control.lastHeardTick > REPEAT_SECONDS * store.tickRate) buffer.push(buffer.neutral);
      store.errors.attempt(() => buffer.give(entity, buffer.take(), store));
    }
  }

  /** The owner can only start from wire precision, so the world keeps to it too. */
  snap(): void {
    const { store } = this.core;
    for (const entity of this.controls.keys()) store.errors.attempt(() => snapFields(entity, store));
  }

  /** An owner has the latest state, so what a rate holds back goes out when one comes or goes. */
  private setPredicted(entity: Entity, isPredicted: boolean): void {
    const { capture } = this.core.tableOf(entity);
    capture.predicted.toggle(entity.net.row, isPredicted);
    capture.flush(entity.net.row);
  }

  private receive(type: EntityType, { id, tick, viewLag, value }: InputMessage, session: Session): void {
    const entity = session.find(id);
    const control = entity && this.controls.get(entity);
    if (!control || entity.net.ownerId !== session.id || entity.net.table.type !== type) return;
    if (tick <= control.lastQueuedTick || control.queue.length >= MAX_QUEUED_SECONDS * this.core.store.tickRate) return;
    const cells = control.buffer.neutral.slice();
    if (type.blueprint.input!.type.write(value, cells, 0, this.core.store)) return;
    control.lastQueuedTick = tick;
    control.queue.push({ tick, viewTick: tick - viewLag / VIEW_LAG_SCALE, cells });
  }
}
