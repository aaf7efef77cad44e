import { type Entity, type FieldType, t } from "../index.js";
import { tickRateOf } from "./surroundings.js";

/** A countdown in an entity's ticks. It replicates as one number, and only when it is set. */
export class TickTimer {
  /** For `@Networked(TickTimer.type) cooldown = new TickTimer()`. */
  static readonly type: FieldType<TickTimer> = t.struct({ endTick: t.counter() }, TickTimer);

  /** 0 while it is not set. */
  endTick = 0;

  /** It runs for at least one tick, and rounds up to whole ones. */
  start(entity: Entity, seconds: number): void {
    if (!(seconds >= 0 && seconds < Infinity))
      throw new RangeError(`A timer needs a number of seconds from 0, not ${seconds}`);
    this.endTick = entity.net.tick + Math.max(1, Math.ceil(seconds * tickRateOf(entity) - 1e-9));
  }

  stop(): void {
    this.endTick = 0;
  }

  isRunning(entity: Entity): boolean {
    return entity.net.tick < this.endTick;
  }

  /** It was started and has run out. This stays true until it is stopped or started again. */
  hasExpired(entity: Entity): boolean {
    return this.endTick !== 0 && !this.isRunning(entity);
  }

  /** In seconds. */
  remaining(entity: Entity): number {
    return Math.max(0, this.endTick - entity.net.tick) / tickRateOf(entity);
  }
}
