import type { BlockWriter } from "../../protocol/block-writer.js";
import { SectionEncoder } from "../../protocol/section-encoder.js";
import type { Field } from "../../schema/blueprint.js";
import { Capture, type CaptureContext } from "../../state/capture.js";
import type { Entity } from "../../state/entity.js";
import { RowList, RowSet } from "../../state/rows.js";
import { type EntityType, Table } from "../../state/table.js";

const list = new RowList();

/** The entities of one class that this client writes, captured and encoded as the world's are. */
export class OutgoingTable {
  readonly table: Table;
  readonly capture: Capture;
  /** Rows that the streams must say nothing of: offers, and those whose despawn they have told. */
  private readonly silent = new RowSet();
  private readonly encoders: readonly SectionEncoder[];
  private readonly ids: number[] = [];
  /** Rows that the world has not had yet, and rows that it must forget. */
  private readonly unsent = new RowSet();
  private readonly dropped = new RowSet();
  /** Rows that end with the next frame: despawns, and scene objects that are only offered. */
  private readonly ending = { despawned: new RowSet(), hidden: new RowSet() };

  constructor(type: EntityType, context: CaptureContext) {
    this.table = new Table(type);
    this.capture = new Capture(this.table, context);
    this.encoders = type.blueprint.sections
      .map((section, index) => new SectionEncoder(this.table, section, index))
      .filter(({ section }) => typeof section.to !== "object");
  }

  readonly isMuted = (row: number, field: Field): boolean => !field.reachesOwner || this.silent.has(row);

  add(entity: Entity, id: number): number {
    const row = this.table.allocate();
    this.table.entities[row] = entity;
    this.ids[row] = id;
    this.unsent.add(row);
    this.capture.fresh.add(row);
    this.capture.markMeta(row);
    return row;
  }

  /** Sends the row's end after the next frame's changes. */
  end(row: number, reason: "despawned" | "hidden"): void {
    this.ending[reason].add(row);
    if (reason === "hidden") this.silent.add(row);
  }

  /** Stops at once: the entity is no longer this client's. */
  drop(row: number): void {
    if (!this.unsent.has(row)) this.dropped.add(row);
    this.release(row);
  }

  /** Call whenever the streams emit. Whatever changes after this is an update. */
  onPublished(): void {
    const { capture } = this;
    capture.captureFresh();
    capture.fresh.clear();
    this.silent.addAll(this.ending.despawned);
  }

  write(writer: BlockWriter): void {
    const { encoders, unsent, ending } = this;
    const { index } = this.table.type;
    for (const encoder of encoders) encoder.encode(true);
    writer.drop(index, "hidden", list.fill(this.dropped));
    const fresh = list.fill(unsent);
    writer.spawn(encoders[0], fresh, (row) => this.ids[row]);
    for (const encoder of encoders.slice(1)) writer.state(encoder, fresh);
    for (const encoder of encoders) {
      const changed = list.fill(encoder.changed);
      changed.retain((row) => !unsent.has(row));
      writer.delta(encoder, changed);
    }
    writer.despawn(index, "despawned", list.fill(ending.despawned));
    writer.despawn(index, "hidden", list.fill(ending.hidden));
  }

  /** Forgets the frame, once it is sent and reported. */
  settle(): void {
    this.table.journal.clear();
    this.dropped.clear();
    for (const rows of [this.unsent, this.silent, this.capture.fresh]) rows.clear();
    for (const rows of [this.ending.despawned, this.ending.hidden]) {
      rows.forEach((row) => this.release(row));
      rows.clear();
    }
  }

  private release(row: number): void {
    this.unsent.delete(row);
    this.capture.forget(row);
    this.table.release(row);
  }
}
