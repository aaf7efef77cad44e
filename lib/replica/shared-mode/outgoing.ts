import type { BitWriter } from "../../protocol/bits.js";
import { BlockWriter } from "../../protocol/block-writer.js";
import type { Identified } from "../../schema/field-type.js";
import type { CaptureContext } from "../../state/capture.js";
import type { Store } from "../../state/store.js";
import type { EntityType } from "../../state/table.js";
import { OutgoingTable } from "./outgoing-table.js";

/** The state that this client writes, for its frames. */
export class Outgoing {
  /** In the order of the classes. */
  private tables: OutgoingTable[] = [];

  /** The scene objects that the next frame offers, which may refer to each other. */
  readonly offered = new Map<Identified, number>();
  private readonly context: CaptureContext;

  constructor(private readonly store: Store) {
    this.context = {
      find: (id) => store.find(id),
      promisedId: (entity) => this.offered.get(entity),
      report: store.report,
      get tickRate() {
        return store.tickRate;
      },
    };
  }

  tableOf(type: EntityType): OutgoingTable {
    let table = this.tables.find((it) => it.table.type === type);
    if (table) return table;
    this.tables.push((table = new OutgoingTable(type, this.context)));
    this.tables.sort((a, b) => a.table.type.index - b.table.type.index);
    return table;
  }

  /** Call before the frame is begun: getters run here. */
  capture(tick: number): void {
    for (const { capture } of this.tables) capture.run(tick);
  }

  write(out: BitWriter): void {
    const writer = new BlockWriter(out);
    for (const table of this.tables) table.write(writer);
  }

  /** Reports the changes that the frame took. */
  settle(tick: number): void {
    for (const table of this.tables) {
      this.store.streams.queueChanges(table.table, tick, table.isMuted);
      table.settle();
    }
    this.offered.clear();
  }

  onPublished(): void {
    for (const table of this.tables) table.onPublished();
  }

  clear(): void {
    this.offered.clear();
    this.tables = [];
  }
}
