import { grown, RowSet } from "../../state/rows.js";
import type { Families } from "../families.js";
import type { Session } from "../session.js";
import type { View } from "../view.js";
import type { Plan } from "./plan.js";

/** What a row costs beside its records: its place in a list, and its id. */
const ROW_OVERHEAD_BITS = 10;
const OWNED_WEIGHT = 4;
/** An entity at the rim of the view weighs a quarter of one at its centre. */
const DISTANCE_FALLOFF = 3;

// A positive float's top bits order it, to within an eighth, with no logarithm and no sort.
const BUCKET_SHIFT = 20;
const asFloat = new Float32Array(1);
const asBits = new Uint32Array(asFloat.buffer);
const NONE = -1;
/** Room for more than this is given up when nothing waits any longer. */
const KEPT_CANDIDATES = 4096;

/**
 * Chooses what goes into a frame that cannot take everything. A row's claim is its weight times
 * the ticks that it has waited, so none starves. An entity and its sub-objects go or wait together.
 */
export class Triage {
  private readonly waiting: readonly RowSet[];
  private readonly scratch = new RowSet();
  private readonly heads = new Int32Array(2 ** (31 - BUCKET_SHIFT));
  private readonly tails = new Int32Array(this.heads.length);
  /** For each candidate: the next in its bucket, its table and its row. */
  private candidates = new Int32Array(0);
  private count = 0;

  constructor(
    private readonly plans: readonly Plan[],
    private readonly families: Families,
  ) {
    this.waiting = plans.map(() => new RowSet());
  }

  /**
   * Trims the plans. Without `includesNews`, only the backlog competes. Returns the bytes of the
   * rows that were chosen by rank. `allowance` gets the bytes of those that cannot wait.
   */
  trim(session: Session, tick: number, includesNews: boolean, allowance: (requiredBytes: number) => number): number {
    const { plans, waiting } = this;
    const { views } = session;
    for (const plan of plans) this.findWaiting(plan, includesNews);
    let required = 0;
    for (const plan of plans) {
      this.findRequired(plan, views[plan.source.index]).forEach((row) => (required += this.grant(plan, row)));
    }
    const bits = allowance(required / 8) * 8;
    // Most joins fit into one frame, and need no ranking.
    const mayFit = !includesNews && !session.wasTrimmed;
    const spent = bits > 0 ? ((mayFit ? this.grantAll(bits) : undefined) ?? this.grantByRank(session, tick, bits)) : 0;
    if (this.candidates.length > KEPT_CANDIDATES * 3 && waiting.every((rows) => rows.isEmpty()))
      this.candidates = new Int32Array(0);
    for (const plan of plans) {
      const view = views[plan.source.index];
      const deferred = waiting[plan.source.index];
      this.scratch.copy(deferred);
      this.scratch.deleteAll(view.deferred);
      this.scratch.forEach((row) => (view.waitingSince[row] = tick));
      view.deferred.copy(deferred);
      if (!plan.isEmpty && !deferred.isEmpty()) plan.defer(deferred);
    }
    return spent / 8;
  }

  private findWaiting({ source, sections, isEmpty }: Plan, includesNews: boolean): void {
    const waiting = this.waiting[source.index];
    waiting.clear();
    if (isEmpty) return;
    const { scratch } = this;
    scratch.clear();
    for (const { entering, refreshed, updated } of sections) {
      waiting.addAll(entering);
      waiting.addAll(refreshed);
      scratch.addAll(updated);
    }
    if (includesNews) return waiting.addAll(scratch);
    // A sub-object's news must not get ahead of a root that is still owed.
    scratch.addAll(waiting);
    waiting.deleteAll(source.capture.fresh);
    if (this.families.size === 0) return;
    scratch.forEach((row) => {
      if (source.subObjects.has(row) || source.roots.has(row)) waiting.add(row);
    });
  }

  /** Last changes, calls, lost access and an owner's predicted state cannot wait. */
  private findRequired({ source, sections, isEmpty }: Plan, view: View): RowSet {
    const { scratch } = this;
    scratch.clear();
    if (isEmpty) return scratch;
    scratch.addAll(source.capture.predicted);
    scratch.keepOnly(view.owned);
    scratch.addAll(source.dying);
    scratch.addAll(view.urgent);
    for (const { leaving } of sections) scratch.addAll(leaving);
    scratch.keepOnly(this.waiting[source.index]);
    return scratch;
  }

  /** Returns the bits that this adds. If they would reach the limit, it grants nothing. */
  private grantAll(limit: number): number | undefined {
    let bits = 0;
    for (const plan of this.plans) {
      this.waiting[plan.source.index].forEach((row) => {
        if (bits < limit) bits += plan.bitsOf(row) + ROW_OVERHEAD_BITS;
      });
    }
    if (bits >= limit) return undefined;
    for (const rows of this.waiting) rows.clear();
    return bits;
  }

  private grantByRank(session: Session, tick: number, bits: number): number {
    this.heads.fill(NONE);
    this.count = 0;
    for (const { source } of this.plans) this.rank(session, session.views[source.index], tick);
    const { heads, candidates } = this;
    let spent = 0;
    for (let bucket = heads.length - 1; bucket >= 0; bucket--) {
      for (let at = heads[bucket]; at !== NONE; at = candidates[at]) {
        if (spent >= bits) return spent;
        spent += this.grant(this.plans[candidates[at + 1]], candidates[at + 2]);
      }
    }
    return spent;
  }

  private rank({ viewpoint }: Session, view: View, tick: number): void {
    const { table, positions, priorities, index } = view.source;
    const classWeight = table.blueprint.options.priority ?? 1;
    const { heads, tails } = this;
    this.waiting[index].forEach((row) => {
      const weight = (priorities.size > 0 && priorities.get(row)) || classWeight;
      const waited = view.deferred.has(row) ? tick - view.waitingSince[row] : 0;
      const distance = positions && viewpoint ? viewpoint.distanceTo(positions, row) : 0;
      asFloat[0] =
        (weight * (waited + 1) * (view.owned.has(row) ? OWNED_WEIGHT : 1)) /
        (1 + DISTANCE_FALLOFF * Math.min(1, distance));
      const bucket = asBits[0] >>> BUCKET_SHIFT;
      const at = this.count++ * 3;
      if (at + 3 > this.candidates.length) this.candidates = grown(this.candidates, at * 2 + 3);
      const { candidates } = this;
      candidates[at] = NONE;
      candidates[at + 1] = index;
      candidates[at + 2] = row;
      if (heads[bucket] === NONE) heads[bucket] = at;
      else candidates[tails[bucket]] = at;
      tails[bucket] = at;
    });
  }

  /** Lets a row's whole family go, and returns the bits that this adds. */
  private grant({ source }: Plan, row: number): number {
    if (!this.waiting[source.index].has(row)) return 0;
    if (!source.subObjects.has(row) && !source.roots.has(row)) return this.grantRow(source.index, row);
    const root = this.families.rootOf(source.table.entities[row]!);
    let bits = 0;
    for (const { net } of [root, ...this.families.partsOf(root)]) bits += this.grantRow(net.table.type.index, net.row);
    return bits;
  }

  private grantRow(tableIndex: number, row: number): number {
    if (!this.waiting[tableIndex].has(row)) return 0;
    this.waiting[tableIndex].delete(row);
    return this.plans[tableIndex].bitsOf(row) + ROW_OVERHEAD_BITS;
  }
}
