import type { SectionEncoder } from "../../protocol/section-encoder.js";
import type { Audience } from "../../schema/options.js";
import { countBits, lowestBit, RowList, RowSet } from "../../state/rows.js";
import type { View } from "../view.js";
import type { WorldTable } from "../world-table.js";

const allowed = new RowSet();

function wantedBy(view: View, to: Audience | undefined): RowSet {
  if (!to) return view.visible;
  allowed.copy(view.visible);
  allowed.keepOnly(view.members(to));
  return allowed;
}

/** What one section has for one peer. The flags say which sets have any rows. */
export class SectionPlan {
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
  /** The peer gets a delta for every row that it holds and keeps, so the rows need no naming. */
  isSweep = false;
  /** It is what a peer that keeps up, and sees every row but no private field, would get. */
  isCommon = false;
  /** Whole records that are owed from before this tick. */
  backlog = 0;
  /** The words of the sets in which rows enter, leave or are refreshed. Most ticks have few. */
  private readonly edges = new RowList();

  constructor(
    private readonly source: WorldTable,
    readonly encoder: SectionEncoder,
  ) {}

  make(view: View): void {
    const { encoder, edges } = this;
    const { to } = encoder.section;
    const count = this.source.table.rowWords | 0;
    this.reset(count);
    const wanted = wantedBy(view, to).reserve(count);
    const held = view.held[encoder.index].reserve(count);
    const changed = encoder.changed.reserve(count);
    const updated = this.updated.words;
    const edgeWords = edges.reserve(count);
    const stale = +view.hasStale;
    let edgeCount = 0;
    let anyUpdated = 0;
    let missed = 0;
    let idle = 0;
    for (let i = 0; i < count; i++) {
      const wants = wanted[i];
      const holds = held[i];
      const changes = changed[i];
      const updates = holds & wants & changes;
      updated[i] = updates;
      anyUpdated |= updates;
      missed |= updates ^ changes;
      idle |= updates ^ (holds & wants);
      if (((holds ^ wants) | stale) !== 0) edgeWords[edgeCount++] = i;
    }
    edges.length = edgeCount;
    this.hasUpdated = anyUpdated !== 0;
    this.isWhole = missed === 0;
    for (let i = 0; i < edges.length; i++) this.makeEdge(view, edges.rows[i], wanted[edges.rows[i]]);
    this.isSweep = encoder.index === 0 && this.hasUpdated && idle === 0 && !this.hasRefreshed;
    const isPlain = !this.hasRefreshed && !this.hasLeaving;
    this.isCommon =
      isPlain &&
      (to ? !this.hasEntering && !this.hasUpdated : this.isWhole && this.backlog === 0 && this.seesTurnover(held)) &&
      (!this.isSweep || this.holdsAll(view));
  }

  /** What `make` comes to for a peer that holds every row, in a tick in which none came or went. */
  makeSteady(): void {
    const { table } = this.source;
    const { changed, changedRows } = this.encoder;
    this.reset(table.rowWords);
    this.updated.copy(changed);
    this.hasUpdated = changedRows.length > 0;
    this.isSweep = this.hasUpdated && changedRows.length === table.aliveCount;
    this.isWhole = this.isCommon = true;
  }

  /** Lists a set that has rows only in the words of `edges`. */
  listAtEdges({ words }: RowSet, list: RowList): RowList {
    const { rows: indices, length } = this.edges;
    list.length = 0;
    for (let at = 0; at < length; at++) {
      const i = indices[at];
      for (let bits = words[i]; bits !== 0; bits &= bits - 1) list.push((i << 5) | lowestBit(bits));
    }
    return list;
  }

  /** Leaves these rows for a later frame. */
  defer(rows: RowSet): void {
    this.entering.deleteAll(rows);
    this.refreshed.deleteAll(rows);
    this.updated.deleteAll(rows);
    this.isWhole = this.isSweep = false;
  }

  /** Notes in the view that the peer was sent this. */
  commit(view: View, wasTrimmed: boolean): void {
    const { edges, source } = this;
    const isEverywhere = wasTrimmed || source.hasTurnover;
    const count = isEverywhere ? source.table.rowWords : edges.length;
    if (count === 0) return;
    const held = view.held[this.encoder.index].words;
    const stale =
      wasTrimmed || view.hasStale ? view.stale[this.encoder.index].reserve(source.table.rowWords) : undefined;
    const dying = source.dying.reserve(source.table.rowWords);
    const changed = this.encoder.changed.words;
    for (let at = 0; at < count; at++) {
      const i = isEverywhere ? at : edges.rows[at];
      const kept = held[i] & ~this.leaving.words[i] & ~dying[i];
      if (stale) stale[i] = kept & (stale[i] | changed[i]) & ~(this.refreshed.words[i] | this.updated.words[i]);
      held[i] = kept | (this.entering.words[i] & ~dying[i]);
    }
  }

  private reset(count: number): void {
    const { edges } = this;
    const entering = this.entering.reserve(count);
    const refreshed = this.refreshed.reserve(count);
    const leaving = this.leaving.reserve(count);
    for (let at = 0; at < edges.length; at++)
      entering[edges.rows[at]] = refreshed[edges.rows[at]] = leaving[edges.rows[at]] = 0;
    this.updated.reserve(count);
    edges.length = 0;
    this.hasEntering = this.hasRefreshed = this.hasLeaving = false;
    this.backlog = 0;
  }

  private makeEdge(view: View, i: number, wanted: number): void {
    const { source, encoder } = this;
    const held = view.held[encoder.index].words[i];
    // An entity that came and went within the tick is sent only for the sake of a call.
    const enters = wanted & ~held & (source.hasTurnover ? ~source.dying.wordAt(i) | view.urgent.wordAt(i) : -1);
    const refreshes = view.hasStale ? wanted & held & view.stale[encoder.index].wordAt(i) : 0;
    const leaves = held & ~wanted;
    this.entering.words[i] = enters;
    this.refreshed.words[i] = refreshes;
    this.leaving.words[i] = leaves;
    this.updated.words[i] &= ~refreshes;
    this.hasEntering ||= enters !== 0;
    this.hasRefreshed ||= refreshes !== 0;
    this.hasLeaving ||= leaves !== 0;
    this.isWhole &&= refreshes === 0;
    this.backlog += countBits((enters & ~source.capture.fresh.wordAt(i)) | refreshes);
  }

  /** A sweep means other rows to a peer that holds other rows. */
  private holdsAll(view: View): boolean {
    const { table, capture } = this.source;
    if (view.visible === table.used) return true;
    const held = view.held[0].words;
    for (let i = 0; i < table.rowWords; i++)
      if (held[i] !== (table.used.words[i] & ~capture.fresh.wordAt(i))) return false;
    return true;
  }

  /** Whether the peer gets each spawn and despawn of the tick, and no others. */
  private seesTurnover(held: Int32Array): boolean {
    const { source } = this;
    if (!source.hasTurnover) return true;
    for (let i = 0; i < source.table.rowWords; i++) {
      const fresh = source.capture.fresh.wordAt(i);
      const dying = source.dying.wordAt(i);
      if (((this.entering.words[i] ^ (fresh & ~dying)) | (dying & ~fresh & ~held[i])) !== 0) return false;
    }
    return true;
  }
}
