import type { FrameWriter } from "../protocol/frame-writer.js";
import { SectionEncoder } from "../protocol/section-encoder.js";
import { Capture, type CaptureContext } from "../state/capture.js";
import type { Entity } from "../state/entity.js";
import { RowList, RowSet } from "../state/rows.js";
import { type EntityType, Table } from "../state/table.js";

const list = new RowList();

function listOf(rows: RowSet): RowList {
  list.length = 0;
  rows.forEach((row) => list.push(row));
  return list;
}

/** The entities of one class that this client writes, captured and encoded as the world's are. */
export class OutgoingTable {
  readonly table: Table;
  readonly capture: Capture;
  private readonly encoders: readonly SectionEncoder[];
  private readonly ids: number[] = [];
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

  add(entity: Entity, id: number): number {
    const row = this.table.allocate();
    this.table.entities[row] = entity;
    this.ids[row] = id;
    this.capture.fresh.add(row);
    this.capture.markMeta(row);
    return row;
  }

  /** Sends the row's last changes, and then its end. */
  end(row: number, reason: "despawned" | "hidden"): void {
    this.capture.flushLast(row);
    this.ending[reason].add(row);
  }

  /** Stops at once: the entity is no longer this client's. */
  drop(row: number): void {
    if (!this.capture.fresh.has(row)) this.dropped.add(row);
    this.release(row);
  }

  write(writer: FrameWriter): void {
    const { encoders, capture, ending } = this;
    const { index } = this.table.type;
    for (const encoder of encoders) encoder.encode(true);
    writer.drop(index, "hidden", listOf(this.dropped));
    const fresh = listOf(capture.fresh);
    writer.spawn(encoders[0], fresh, (row) => this.ids[row]);
    for (const encoder of encoders.slice(1)) writer.state(encoder, fresh);
    for (const encoder of encoders) writer.delta(encoder, encoder.changedRows);
    writer.despawn(index, "despawned", listOf(ending.despawned));
    writer.despawn(index, "hidden", listOf(ending.hidden));
  }

  /** Forgets the frame, once it is sent and reported. */
  settle(): void {
    this.table.journal.clear();
    this.dropped.clear();
    this.capture.fresh.clear();
    for (const rows of [this.ending.despawned, this.ending.hidden]) {
      rows.forEach((row) => this.release(row));
      rows.clear();
    }
  }

  private release(row: number): void {
    this.capture.forget(row);
    this.table.release(row);
  }
}
