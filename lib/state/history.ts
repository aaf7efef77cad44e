import type { Field } from "../schema/blueprint.js";
import { type Scope } from "../schema/field-type.js";
import { ENTRY_SIZE, GROUP_HEADER } from "./journal.js";
import type { Table } from "./table.js";
import { Track } from "./track.js";
import { previousMeta } from "./updates.js";

/** It bounds the memory of a field that is sent only once in a long while. */
const MOST_EXTRA_DEPTH = 4;

/** Strings and collections have no values in between, so they keep no history. */
export function isTrackable({ type }: Field): boolean {
  return type.refs.length === 0 && type.columns.every(({ kind }) => kind === "word");
}

/**
 * The recent past of a table's fields. A replica interpolates in it and the world rewinds in it,
 * from the same journals, so both get the same value for the same moment.
 */
export class History {
  private readonly tracks: (Track | undefined)[];

  /** `periods` is the class's, then each field's. `depth` is how many periods a row keeps, at least. */
  constructor(
    private readonly table: Table,
    private readonly periods: readonly number[],
    private readonly depth: number,
    private readonly scope: Scope,
  ) {
    this.tracks = table.blueprint.fields.map(() => undefined);
  }

  /** A field's history starts when it is first asked for. */
  track(field: Field, tick: number): Track {
    let track = this.tracks[field.position];
    if (track) return track;
    // A slow field is shown a whole period late, and each sync out of turn in that time takes a slot too.
    const depth = Math.max(this.depth, this.periodAt(field, this.periods[0] ?? 1) + this.depth / 2);
    track = this.tracks[field.position] = new Track(
      this.table,
      field,
      Math.min(depth, this.depth * MOST_EXTRA_DEPTH),
      this.scope,
    );
    this.table.alive.forEach((row) => this.startRow(track, row, tick));
    return track;
  }

  start(row: number, tick: number): void {
    for (const track of this.tracks) if (track) this.startRow(track, row, tick);
  }

  record(tick: number): void {
    const { table, tracks } = this;
    const { fieldAt, metaField } = table.blueprint;
    const { entries, length } = table.journal.groups();
    let jumped: Set<number> | undefined;
    for (let group = 0; group < length; group = entries[group + 1]) {
      const row = entries[group];
      for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE) {
        const field = fieldAt[entries[at]];
        if (field !== metaField) tracks[field.position]?.append(row, tick);
        else if (this.applyMeta(group, row)) (jumped ??= new Set()).add(row);
      }
    }
    jumped?.forEach((row) => this.cut(row, tick, () => true));
  }

  /** Marks this tick's changes to some of a row's fields as jumps. */
  protected cut(row: number, tick: number, applies: (field: Field) => boolean): void {
    for (const track of this.tracks) if (track && applies(track.field)) track.cut(row, tick);
  }

  /** True if the row teleported. */
  private applyMeta(group: number, row: number): boolean {
    const { table } = this;
    const before = previousMeta(table, group);
    for (const track of this.tracks) track?.setPeriod(row, this.periodOf(track.field, row));
    return before.teleports !== this.table.metaOf(row).teleports;
  }

  private startRow(track: Track, row: number, tick: number): void {
    track.start(row, tick, this.periodOf(track.field, row));
  }

  private periodOf(field: Field, row: number): number {
    return this.periodAt(field, this.table.metaOf(row).period || (this.periods[0] ?? 1));
  }

  // A field can go out only on a tick on which its entity syncs.
  private periodAt(field: Field, entityPeriod: number): number {
    return Math.ceil((this.periods[1 + field.position] ?? 1) / entityPeriod) * entityPeriod;
  }
}
