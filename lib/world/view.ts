import { REASONS, type WireReason } from "../protocol/frame-format.js";
import type { Audience } from "../schema/options.js";
import { RowSet } from "../state/rows.js";
import { Nearby } from "./visibility/nearby.js";
import type { WorldTable } from "./world-table.js";

/** One peer's side of one table: what it may see, and what it holds. Each set is of rows. */
export class View {
  /** As of the last tick. Where nothing is kept from the peer, it is the table's own set. */
  visible: RowSet;
  /** Defined if the class has a position. */
  readonly nearby: Nearby | undefined;
  readonly owned = new RowSet();
  /** What the peer spawned itself, and so has even while it loads a scene. */
  readonly spawned = new RowSet();
  readonly shown = new RowSet();
  readonly hidden = new RowSet();
  /** For each of the table's groups, the rows whose key the peer has joined. */
  readonly groups: readonly RowSet[];
  /** For each section, the rows that the replica has, and those of them that missed a delta. */
  readonly held: readonly RowSet[];
  readonly stale: readonly RowSet[];
  hasStale = false;
  /** For each reason, rows that the replica has and must drop. */
  readonly gone: Readonly<Record<WireReason, RowSet>>;
  hasGone = false;
  /** Rows that must go in the next frame, whatever the budget. */
  readonly urgent = new RowSet();
  /** Rows that had to wait, the tick since which they do, and those that a milestone waits for. */
  readonly deferred = new RowSet();
  readonly waitingSince: number[] = [];
  readonly awaited = new RowSet();
  /** The replica held all that it may as of the last frame, and its rights have not changed since. */
  isSettled = false;
  private readonly buffers = [new RowSet(), new RowSet()];

  constructor(readonly source: WorldTable) {
    const { encoders, groups } = source;
    this.visible = this.buffers[0];
    this.nearby = source.positions && new Nearby(source.positions);
    this.groups = groups.map(() => new RowSet());
    this.held = encoders.map(() => new RowSet());
    this.stale = encoders.map(() => new RowSet());
    this.gone = Object.fromEntries(REASONS.map((reason) => [reason, new RowSet()])) as View["gone"];
  }

  /** The rows for which the peer is in this audience. */
  members(to: Audience): RowSet {
    return to === "owner" ? this.owned : this.groups[this.source.groupNamed(to.group)!.index];
  }

  /** A copy of these rows to build the next `visible` in, while rules can still ask about the last. */
  nextVisible(rows: RowSet): RowSet {
    const next = this.buffers[this.visible === this.buffers[0] ? 1 : 0];
    next.copy(rows);
    return next;
  }

  disown(row: number): void {
    this.owned.delete(row);
    this.nearby?.forget();
  }

  /** Shows or hides a row whatever the rules, or leaves it to them again. */
  override(row: number, isVisible: boolean | undefined): void {
    const had = this.shown.has(row) || this.hidden.has(row);
    this.source.overrideCount += Number(isVisible !== undefined) - Number(had);
    this.shown.toggle(row, isVisible === true);
    this.hidden.toggle(row, isVisible === false);
  }

  /** Has the replica drop a row with its next frame. */
  drop(row: number, reason: WireReason): void {
    if (!this.held[0].has(row)) return;
    this.gone[reason].add(row);
    this.hasGone = true;
    this.isSettled = false;
    for (const rows of [...this.held, ...this.stale]) rows.delete(row);
  }

  /** Forgets the rows that are about to be reused. */
  release(dying: RowSet): void {
    if (this.source.overrideCount > 0) dying.forEach((row) => this.override(row, undefined));
    this.nearby?.rows.deleteAll(dying);
    this.owned.deleteAll(dying);
    this.spawned.deleteAll(dying);
    this.deferred.deleteAll(dying);
    if (this.visible !== this.source.table.used) this.visible.deleteAll(dying);
  }

  close(): void {
    for (const rows of [this.shown, this.hidden]) rows.forEach((row) => this.override(row, undefined));
  }
}
