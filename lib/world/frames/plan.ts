import type { BlockWriter } from "../../protocol/block-writer.js";
import { REASONS } from "../../protocol/frame-format.js";
import { RowList, RowSet } from "../../state/rows.js";
import type { View } from "../view.js";
import type { WorldTable } from "../world-table.js";
import { SectionPlan } from "./section-plan.js";

const NO_TICK = -1;
const list = new RowList();
const scratch = new RowSet();

/**
 * The one catch-up path: what is gone, what is new and what changed, from what a peer holds and
 * what it may see. A steady peer, a joining one and one that was stalled differ only in those sets.
 * One plan serves each peer in turn.
 */
export class Plan {
  readonly sections: readonly SectionPlan[];
  isEmpty = true;
  /** It is just what a peer that keeps up and sees every row, and no private field, would get. */
  isCommon = true;
  /** Whole records that are owed from before this tick. */
  backlog = 0;
  /** What the plan takes in the common frame, and in the last frame of any other kind. */
  commonBits = 0;
  ownBits = 0;
  private view!: View;
  /** The tick for which it holds the plan of a steady peer, which is the next such peer's too. */
  private steadyTick = NO_TICK;

  constructor(readonly source: WorldTable) {
    this.sections = source.encoders.map((encoder) => new SectionPlan(source, encoder));
  }

  make(view: View, tick: number): void {
    const { source } = this;
    const keepsUp = view.isSettled && view.visible === source.table.used;
    const isSteady = keepsUp && !source.hasTurnover && this.sections.length === 1;
    this.view = view;
    if (isSteady && this.steadyTick === tick) return;
    this.steadyTick = isSteady ? tick : NO_TICK;
    this.backlog = 0;
    this.isCommon = !view.hasGone;
    this.isEmpty = keepsUp && source.isQuiet;
    if (this.isEmpty) return;
    for (const section of this.sections) {
      if (isSteady) section.makeSteady();
      else section.make(view);
      this.backlog += section.backlog;
      this.isCommon &&= section.isCommon;
    }
  }

  /** Leaves these rows for a later frame. */
  defer(rows: RowSet): void {
    this.steadyTick = NO_TICK;
    this.isCommon = false;
    for (const section of this.sections) section.defer(rows);
  }

  /** What a row would add to the frame. */
  bitsOf(row: number): number {
    let bits = 0;
    for (const { encoder, entering, refreshed, updated } of this.sections) {
      if (updated.has(row)) bits += encoder.deltaBits(row);
      else if (entering.has(row) || refreshed.has(row)) bits += encoder.wholeBits(row);
    }
    return bits;
  }

  write(writer: BlockWriter): void {
    if (this.isEmpty) return;
    const { view, source, sections } = this;
    const [main] = sections;
    for (const reason of REASONS) {
      const isLeaving = reason === "hidden" && main.hasLeaving;
      if (isLeaving && view.hasGone) view.gone.hidden.addAll(main.leaving);
      if (view.hasGone || isLeaving)
        writer.drop(
          source.index,
          reason,
          view.hasGone ? this.list(view.gone[reason]) : main.listAtEdges(main.leaving, list),
        );
    }
    const { entities } = source.table;
    if (main.hasEntering)
      writer.spawn(main.encoder, main.listAtEdges(main.entering, list), (row) => entities[row]!.net.id);
    for (const section of sections) {
      const gains = section !== main && section.hasEntering;
      if (!gains && !section.hasRefreshed) continue;
      scratch.copy(section.refreshed);
      if (gains) scratch.addAll(section.entering);
      writer.state(section.encoder, this.list(scratch));
    }
    for (const { encoder, hasUpdated, isWhole, isSweep, updated } of sections) {
      if (hasUpdated) writer.delta(encoder, isWhole ? encoder.changedRows : this.list(updated), isSweep);
    }
    for (const section of sections) {
      if (section === main || !section.hasLeaving) continue;
      scratch.copy(section.leaving);
      scratch.deleteAll(main.leaving);
      writer.revoke(section.encoder, this.list(scratch));
    }
    if (source.hasTurnover) this.writeDespawns(writer);
  }

  /** Notes that the peer was sent the plan, less the rows that it deferred. */
  commit(wasTrimmed: boolean): void {
    if (this.isEmpty) return;
    const { view } = this;
    for (const section of this.sections) section.commit(view, wasTrimmed);
    if (view.hasGone) for (const reason of REASONS) view.gone[reason].clear();
    view.hasGone = false;
    view.isSettled = !wasTrimmed;
    view.hasStale = wasTrimmed;
  }

  /** Notes that the peer got nothing this tick. */
  skip(view: View): void {
    const { source } = this;
    if (source.isQuiet) return;
    view.isSettled = false;
    view.hasStale = true;
    for (const { encoder } of this.sections) {
      scratch.copy(encoder.changed);
      scratch.keepOnly(view.held[encoder.index]);
      view.stale[encoder.index].addAll(scratch);
    }
    source.dying.forEach((row) => {
      view.drop(row, !view.visible.has(row) ? "hidden" : source.endedWithScene.has(row) ? "scene" : "despawned");
    });
  }

  private writeDespawns(writer: BlockWriter): void {
    const { source, view } = this;
    const [main] = this.sections;
    scratch.copy(view.held[0]);
    scratch.deleteAll(main.leaving);
    scratch.addAll(main.entering);
    scratch.keepOnly(source.dying);
    const rows = this.list(scratch);
    const count = rows.length;
    rows.retain((row) => !source.endedWithScene.has(row));
    writer.despawn(source.index, "despawned", rows);
    if (rows.length === count) return;
    scratch.keepOnly(source.endedWithScene);
    writer.despawn(source.index, "scene", this.list(scratch));
  }

  private list(rows: RowSet): RowList {
    return list.fill(rows, this.source.table.rowWords);
  }
}
