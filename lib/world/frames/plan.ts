import type { FrameWriter } from "../../protocol/frame-writer.js";
import { REASONS } from "../../protocol/frame-format.js";
import type { SectionEncoder } from "../../protocol/section-encoder.js";
import { countBits, RowList, RowSet } from "../../state/rows.js";
import type { View } from "../view.js";
import type { WorldTable } from "../world-table.js";

const list = new RowList();
const scratch = new RowSet();

/** What one section has for one peer. The flags say which sets have any rows. */
class SectionPlan {
  /** Rows that need a whole record: new to the peer, or stale. */
  readonly entering = new RowSet();
  readonly refreshed = new RowSet();
  readonly updated = new RowSet();
  readonly leaving = new RowSet();
  hasEntering = false;
  hasRefreshed = false;
  hasUpdated = false;
  hasLeaving = false;
  /** The peer gets every delta of the tick. */
  isWhole = false;

  constructor(readonly encoder: SectionEncoder) {}
}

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
  private view!: View;

  constructor(readonly source: WorldTable) {
    this.sections = source.encoders.map((encoder) => new SectionPlan(encoder));
  }

  make(view: View): void {
    this.view = view;
    this.backlog = 0;
    this.isCommon = !view.hasGone;
    this.isEmpty = view.isSettled && this.source.isQuiet && view.visible === this.source.table.used;
    if (!this.isEmpty) for (const section of this.sections) this.makeSection(section, view);
  }

  /** Leaves these rows for a later frame. */
  defer(rows: RowSet): void {
    this.isCommon = false;
    for (const section of this.sections) {
      section.entering.deleteAll(rows);
      section.refreshed.deleteAll(rows);
      section.updated.deleteAll(rows);
      section.isWhole = false;
    }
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

  write(writer: FrameWriter): void {
    if (this.isEmpty) return;
    const { view, source, sections } = this;
    const [main] = sections;
    for (const reason of REASONS) {
      const isLeaving = reason === "hidden" && main.hasLeaving;
      if (isLeaving && view.hasGone) view.gone.hidden.addAll(main.leaving);
      if (view.hasGone || isLeaving)
        writer.drop(source.index, reason, this.list(view.hasGone ? view.gone[reason] : main.leaving));
    }
    const { entities } = source.table;
    if (main.hasEntering) writer.spawn(main.encoder, this.list(main.entering), (row) => entities[row]!.net.id);
    for (const section of sections) {
      const gains = section !== main && section.hasEntering;
      if (gains) section.refreshed.addAll(section.entering);
      if (gains || section.hasRefreshed) writer.state(section.encoder, this.list(section.refreshed));
    }
    for (const { encoder, hasUpdated, isWhole, updated } of sections) {
      if (hasUpdated) writer.delta(encoder, isWhole ? encoder.changedRows : this.list(updated));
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
    const { view, source } = this;
    for (const section of this.sections) {
      const { hasEntering, hasRefreshed, hasLeaving } = section;
      if (wasTrimmed || hasEntering || hasRefreshed || hasLeaving || source.hasTurnover)
        this.commitSection(section, view);
    }
    if (view.hasGone) for (const reason of REASONS) view.gone[reason].clear();
    view.hasGone = false;
    view.isSettled = !wasTrimmed;
  }

  /** Notes that the peer got nothing this tick. */
  skip(view: View): void {
    const { source } = this;
    if (source.isQuiet) return;
    view.isSettled = false;
    for (const { encoder } of this.sections) {
      scratch.copy(encoder.changed);
      scratch.keepOnly(view.held[encoder.index]);
      view.stale[encoder.index].addAll(scratch);
    }
    source.dying.forEach((row) => {
      view.drop(row, !view.visible.has(row) ? "hidden" : source.endedWithScene.has(row) ? "scene" : "despawned");
    });
  }

  private makeSection(section: SectionPlan, view: View): void {
    const { table, capture } = this.source;
    const { encoder } = section;
    const count = table.rowWords;
    const { to } = encoder.section;
    const visible = view.visible.reserve(count);
    const allowed = to ? view.members(to).reserve(count) : visible;
    const held = view.held[encoder.index].reserve(count);
    const stale = view.stale[encoder.index].reserve(count);
    const urgent = view.urgent.reserve(count);
    const changed = encoder.changed.reserve(count);
    const fresh = capture.fresh.reserve(count);
    const dying = this.source.dying.reserve(count);
    const entering = section.entering.reserve(count);
    const refreshed = section.refreshed.reserve(count);
    const updated = section.updated.reserve(count);
    const leaving = section.leaving.reserve(count);
    let anyEntering = 0;
    let anyRefreshed = 0;
    let anyUpdated = 0;
    let anyLeaving = 0;
    let missed = 0;
    let unusual = 0;
    for (let i = 0; i < count; i++) {
      const wanted = visible[i] & allowed[i];
      const kept = held[i] & wanted;
      // An entity that came and went within the tick is sent only for the sake of a call.
      const enters = wanted & ~held[i] & (~dying[i] | urgent[i]);
      const refreshes = kept & stale[i];
      const updates = kept & ~stale[i] & changed[i];
      anyEntering |= entering[i] = enters;
      anyRefreshed |= refreshed[i] = refreshes;
      anyUpdated |= updated[i] = updates;
      anyLeaving |= leaving[i] = held[i] & ~wanted;
      missed |= updates ^ changed[i];
      unusual |= (enters ^ (fresh[i] & ~dying[i])) | (dying[i] & ~fresh[i] & ~kept);
      const owed = (enters & ~fresh[i]) | refreshes;
      if (owed !== 0) this.backlog += countBits(owed);
    }
    section.hasEntering = anyEntering !== 0;
    section.hasRefreshed = anyRefreshed !== 0;
    section.hasUpdated = anyUpdated !== 0;
    section.hasLeaving = anyLeaving !== 0;
    section.isWhole = missed === 0;
    if ((anyRefreshed | anyLeaving | (to ? anyEntering | anyUpdated : missed | unusual)) !== 0) this.isCommon = false;
  }

  private commitSection({ encoder, entering, refreshed, updated, leaving }: SectionPlan, view: View): void {
    const held = view.held[encoder.index].words;
    const stale = view.stale[encoder.index].words;
    const dying = this.source.dying.words;
    const changed = encoder.changed.words;
    for (let i = 0, count = this.source.table.rowWords; i < count; i++) {
      const kept = held[i] & ~leaving.words[i] & ~dying[i];
      stale[i] = kept & (stale[i] | changed[i]) & ~(refreshed.words[i] | updated.words[i]);
      held[i] = kept | (entering.words[i] & ~dying[i]);
    }
  }

  private writeDespawns(writer: FrameWriter): void {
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

  private list({ words }: RowSet): RowList {
    list.length = 0;
    const count = Math.min(words.length, this.source.table.rowWords);
    for (let i = 0; i < count; i++) if (words[i] !== 0) list.pushBits(i, words[i]);
    return list;
  }
}
