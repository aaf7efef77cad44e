import { SectionEncoder } from "../protocol/section-encoder.js";
import { Capture, type CaptureContext } from "../state/capture.js";
import { Entity } from "../state/entity.js";
import { RowSet } from "../state/rows.js";
import type { Table } from "../state/table.js";
import type { Peer } from "./peer.js";
import { GroupIndex } from "./visibility/group-index.js";
import { Positions } from "./visibility/positions.js";

export type Rule = (entity: Entity, peer: Peer) => boolean;

/** What the world knows of one class beside its table. Each set is of that table's rows. */
export class WorldTable {
  readonly index: number;
  readonly capture: Capture;
  readonly encoders: readonly SectionEncoder[];
  readonly positions: Positions | undefined;
  /** One for each member that the class or a field names as a group. */
  readonly groups: readonly GroupIndex[];
  readonly rules = new Set<Rule>();
  /** Despawned since the last frame, and those of them that a scene took with it. */
  readonly dying = new RowSet();
  readonly endedWithScene = new RowSet();
  readonly sceneBound = new RowSet();
  /** Written by a client. */
  readonly authored = new RowSet();
  readonly simulated = new RowSet();
  readonly subObjects = new RowSet();
  /** Roots that have, or have had, sub-objects. */
  readonly roots = new RowSet();
  subObjectCount = 0;
  readonly priorities = new Map<number, number>();
  /** How many rows some peer has had shown or hidden, counted once for each such peer. */
  overrideCount = 0;
  /** What this tick's frames spent on this table. */
  bits = 0;
  /** A row came or went since the last frame. */
  hasTurnover = false;

  constructor(
    readonly table: Table,
    context: CaptureContext,
  ) {
    const { sections, options } = table.blueprint;
    this.index = table.type.index;
    this.capture = new Capture(table, context);
    this.encoders = sections.map((section, index) => new SectionEncoder(table, section, index));
    this.positions = options.position ? new Positions(table, (error) => context.report(error)) : undefined;
    const audiences = [options.to, ...sections.map(({ to }) => to)];
    const names = new Set(audiences.flatMap((to) => (typeof to === "object" ? [to.group] : [])));
    this.groups = [...names].map((name, index) => new GroupIndex(table, name, index));
  }

  /** Some peer may be kept from some row. */
  get isRestricted(): boolean {
    return this.positions !== undefined || this.isFiltered;
  }

  /** By more than distance. */
  get isFiltered(): boolean {
    return (
      this.table.blueprint.options.to !== undefined || this.rules.size + this.overrideCount + this.subObjectCount > 0
    );
  }

  get isQuiet(): boolean {
    return !this.hasTurnover && this.table.journal.length === 0;
  }

  /** The class's period, then each field's. */
  get periods(): number[] {
    return [this.capture.period, ...this.capture.fieldPeriods];
  }

  groupNamed(name: string): GroupIndex | undefined {
    return this.groups.find((group) => group.name === name);
  }

  /** A class with no `fixedUpdate` of its own costs nothing to simulate. */
  chooseSimulated(): void {
    if ((this.table.blueprint.probe as Entity).fixedUpdate === Entity.prototype.fixedUpdate)
      return this.simulated.clear();
    this.simulated.copy(this.table.alive);
    this.simulated.deleteAll(this.authored);
  }

  encode(): void {
    const { isRestricted } = this;
    for (const encoder of this.encoders) encoder.encode(!isRestricted);
  }

  release(row: number): void {
    this.table.entities[row]!.net.detach();
    this.capture.forget(row);
    this.sceneBound.delete(row);
    this.roots.delete(row);
    if (this.subObjects.has(row)) this.subObjectCount--;
    this.subObjects.delete(row);
    if (this.priorities.size > 0) this.priorities.delete(row);
    this.table.release(row);
  }

  /** Forgets the tick, once its frames are made. */
  settle(): void {
    this.table.journal.clear();
    this.bits = 0;
    if (!this.hasTurnover) return;
    this.dying.forEach((row) => this.release(row));
    this.dying.clear();
    this.endedWithScene.clear();
    this.capture.fresh.clear();
    this.hasTurnover = false;
  }
}
