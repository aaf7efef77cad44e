import type { Field } from "../../schema/blueprint.js";
import { type Cell, type Cells, sameCells } from "../../schema/cells.js";
import { assign, restoreGetters, snapFields, unshareFields, valueOf } from "../../state/assign.js";
import type { Entity } from "../../state/entity.js";
import { InputBuffer } from "../../state/input-buffer.js";
import type { Store } from "../../state/store.js";

interface Step {
  readonly input: Cells;
  readonly viewTick: number;
  /** The predicted fields' cells after the tick. */
  state?: Cells;
}

/** One owned entity's ticks that the world has yet to confirm. */
export class Prediction {
  readonly buffer: InputBuffer;
  readonly steps = new Map<number, Step>();
  /** The moment that the player was looking at when last giving input. */
  aimedAt: number | undefined;
  current: Step | undefined;
  /** The world's count, which the predicted ticks may be ahead of. */
  teleports: number;
  private readonly fields: readonly Field[];
  private readonly firstColumn: number;
  private last: Cell[];
  /** The world sends these as it does to the rest of their group, and not with each tick's confirmation. */
  private readonly groupFields: readonly Field[];
  /** The first tick since the last rollback that left one of them other than the world sent it. */
  private aheadSince = Infinity;

  constructor(
    readonly entity: Entity,
    private readonly store: Store,
    /** Whether the row has a group's field as of the last frame. No other can roll back. */
    private readonly isKeptUp: (field: Field) => boolean,
  ) {
    const { blueprint } = entity.net.table;
    this.buffer = new InputBuffer(blueprint);
    this.fields = blueprint.predictedFields;
    this.firstColumn = this.fields[0]?.firstColumn ?? 0;
    this.last = this.fields.flatMap(({ type }) => type.emptyCells());
    this.groupFields = blueprint.stateFields.filter(({ reachesOwner, form }) => !reachesOwner && form !== "getter");
    this.teleports = entity.net.meta.teleports;
    restoreGetters(
      entity,
      blueprint.stateFields.filter(({ reachesOwner }) => reachesOwner),
    );
  }

  giveInput(tick: number): void {
    // For a tick that was never run here, the world has had no input either.
    const step = this.steps.get(tick) ?? { input: this.buffer.neutral, viewTick: this.store.tick };
    this.steps.set(tick, (this.current = step));
    this.buffer.give(this.entity, step.input, this.store);
  }

  /** Rounds the entity as the world does, and remembers the outcome. */
  finishTick(tick: number): void {
    const { entity, store, fields } = this;
    snapFields(entity, store);
    const state = this.last.slice();
    for (const field of fields) {
      // As on the world, a value that does not fit leaves the last one standing.
      const cells = state.slice(
        field.firstColumn - this.firstColumn,
        field.firstColumn - this.firstColumn + field.type.columns.length,
      );
      if (field.type.write(valueOf(entity, field), cells, 0, store)) continue;
      cells.forEach((cell, at) => (state[field.firstColumn - this.firstColumn + at] = cell));
    }
    this.current!.state = this.last = state;
    if (tick < this.aheadSince && !this.groupFields.every((field) => !this.isKeptUp(field) || this.isAsSent(field)))
      this.aheadSince = tick;
  }

  /** Whether a group's field was predicted to change at or before this tick. */
  isAheadOfGroups(tick: number): boolean {
    return this.aheadSince <= tick;
  }

  /** Drops the ticks up to this one, and returns the fields that were wrong at it, if it was predicted. */
  confirm(tick: number): string[] | undefined {
    const state = this.steps.get(tick)?.state;
    for (const predicted of this.steps.keys()) if (predicted <= tick) this.steps.delete(predicted);
    if (!state) return undefined;
    const isWrong = (field: Field): boolean => !this.matchesRow(field, state, field.firstColumn - this.firstColumn);
    return this.fields.filter(isWrong).map(({ name }) => name);
  }

  /** Goes back to the world's state. */
  rollBack(): void {
    const { entity, store } = this;
    const { table, row } = entity.net;
    unshareFields(entity, table.blueprint, false);
    for (const field of [...this.fields, ...this.groupFields.filter(this.isKeptUp)])
      assign(entity, field, table.load(row, field), store);
    this.aheadSince = Infinity;
    // Equal cells can hide a value that is not rounded yet.
    snapFields(entity, store);
    this.last = this.last.map((_, at) => table.get(row, this.firstColumn + at));
  }

  private isAsSent(field: Field): boolean {
    const cells = field.type.flatten(valueOf(this.entity, field), this.store);
    return cells !== undefined && this.matchesRow(field, cells, 0);
  }

  private matchesRow(field: Field, cells: Cells, at: number): boolean {
    const { table, row } = this.entity.net;
    const sent = table.load(row, field);
    // A reference to what this client cannot see is undefined here, and rightly so.
    const seen = (field.type.refs.length > 0 && field.type.resolvedIn(sent, this.store)) || sent;
    return sameCells(cells, at, seen, 0, seen.length);
  }
}
