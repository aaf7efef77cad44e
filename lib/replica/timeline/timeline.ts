import type { Observable } from "rxjs";
import type { Snapshot, Writable } from "../../schema/field-type.js";
import { type Entity, type FieldName, nameOf } from "../../state/entity.js";
import type { Replica } from "../replica.js";
import { Playout } from "./playout.js";
import type { Correction } from "./predictor.js";

/**
 * Adds time to a replica: a clock that follows the world's, interpolation, inputs and prediction.
 * A replica without one carries none of that code. Times are in ticks, with fractions.
 */
export class Timeline {
  /** Each time that a prediction turned out wrong. */
  readonly corrections$: Observable<Correction>;
  readonly #playout: Playout;

  constructor(readonly replica: Replica<unknown>) {
    if (replica.core.ticker?.simulator) throw new Error("This replica has a Timeline already");
    this.#playout = new Playout(replica.core);
    this.corrections$ = replica.store.errors.guard(this.#playout.predictor.corrections);
  }

  /** The moment at which this client's own entities are rendered. It is ahead of the world. */
  get localTime(): number {
    return this.#playout.localTime;
  }

  /** The moment at which all others are rendered. It is behind the latest frame. */
  get remoteTime(): number {
    return this.#playout.remoteTime;
  }

  /** The world's tick at this moment, as near as can be told. */
  get worldTime(): number {
    return this.#playout.worldTime;
  }

  /** How much the frames' delay has varied lately, in seconds. */
  get jitter(): number {
    return this.#playout.jitter / this.replica.tickRate;
  }

  /** Moves the times up to now. Call it once for each animation frame, before rendering. */
  advance(): void {
    this.#playout.advance();
  }

  /** `localTime` for an entity that this client simulates, and `remoteTime` for any other. */
  timeOf(entity: Entity): number {
    return this.#playout.isSimulated(entity) ? this.localTime : this.remoteTime;
  }

  /** A field's value for drawing, predicted or interpolated. An object is patched into `out`. */
  render<E extends Entity, K extends FieldName<E>>(entity: E, field: K): Snapshot<E[K]>;
  render<E extends Entity, K extends FieldName<E>, Out extends Snapshot<E[K]>>(entity: E, field: K, out: Out): Out;
  render(entity: Entity, field: string, out?: unknown): unknown {
    return this.#playout.render(entity, field, out);
  }

  /** Sets some members of an owned entity's `@Input`. They hold until they are set again. */
  input<E extends Entity, K extends FieldName<E>>(entity: E, field: K, changes: Partial<Writable<E[K]>>): void {
    this.replica.store.requireOwn(entity);
    if (entity.net.table.blueprint.input?.name !== field)
      throw new TypeError(`${nameOf(entity)} has no @Input named ${field}`);
    this.#playout.input(entity, changes as object);
  }
}
