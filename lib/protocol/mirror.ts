import { IdMap } from "../state/id-map.js";
import { RowList } from "../state/rows.js";
import { MAX_ROWS, type Table } from "../state/table.js";
import { BitReader, malformed } from "./bits.js";
import { readCells } from "./cell-codec.js";
import { readCoding } from "./coding.js";
import { readDeltas } from "./delta-reader.js";
import { Block, BLOCK_BITS, MESSAGE_ORDER, REASONS } from "./frame-format.js";
import type { Message, MessageType } from "./message.js";
import { MirrorTable } from "./mirror-table.js";
import { readRows } from "./row-codec.js";
import { readWhole } from "./whole-records.js";

// Reading runs no code of the game's, so one reader and one list serve every mirror.
const reader = new BitReader();
const rows = new RowList();

const VARIANTS = 2 ** 16;

interface MirrorOptions {
  readonly messageTypes: readonly MessageType[];
  /** The table for a class's index, or undefined if the sender may not write that class. */
  readonly tableAt: (index: number) => Table | undefined;
  /** The most entities that the sender may have here at once. */
  readonly maxEntities?: number;
  /** The sender's rows are below this. */
  readonly maxRow?: number;
  readonly maxMessages?: number;
}

/**
 * Reads frames into tables, and touches no entity. So a frame is known to be good before any of it
 * shows; after a bad one the tables are spoilt, and the channel must close.
 */
export class Mirror {
  tick = 0;
  /** By class index, with gaps for classes that no frame has named. */
  readonly tables: (MirrorTable | undefined)[] = [];
  /** The tables that the last frame had blocks for. */
  readonly touched: MirrorTable[] = [];
  private readonly ids = new IdMap<true>();

  constructor(private readonly options: MirrorOptions) {}

  tableAt(index: number): MirrorTable {
    return (this.tables[index] ??= new MirrorTable(
      this.options.tableAt(index) ?? malformed("it names no class that it may write"),
    ));
  }

  has(id: number): boolean {
    return this.ids.has(id);
  }

  /** Call `settle` once the frame has been dealt with. */
  read(frame: Uint8Array): Message[] {
    reader.load(frame).read(8);
    const tick = this.tick + reader.integer() + 1;
    if (!Number.isSafeInteger(tick) || tick < 0) malformed("its tick is out of range");
    for (let index = 0, last = -1; reader.flag();) {
      const start = reader.at - 1;
      const gap = reader.golomb(0);
      const mirror = this.tableAt((index += gap));
      if (gap > 0 || last < 0) this.touched.push(mirror);
      const kind = reader.read(BLOCK_BITS);
      const variant = reader.bounded(0, VARIANTS - 1, "a block");
      if (gap === 0 && kind * VARIANTS + variant <= last) malformed("its blocks are out of order");
      // A Sweep stands in for the Delta of section 0.
      last = (kind === Block.Sweep ? Block.Delta : kind) * VARIANTS + variant;
      if (kind !== Block.Sweep) readRows(reader, this.options.maxRow ?? this.options.maxEntities ?? MAX_ROWS, rows);
      this.readBlock(mirror, kind, variant);
      mirror.bits += reader.at - start;
    }
    const messages: Message[] = [];
    const { messageTypes, maxMessages = Infinity } = this.options;
    while (reader.flag()) {
      if (messages.length >= maxMessages) malformed("it holds more messages than maxMessagesPerSecond allows");
      const type = messageTypes[reader.bounded(MESSAGE_ORDER, messageTypes.length - 1, "a message's type")];
      messages.push({ type, cells: readCells(reader, type.columns, 1, []) });
    }
    reader.finish();
    this.tick = tick;
    return messages;
  }

  settle(): void {
    for (let mirror; (mirror = this.touched.pop());) mirror.settle();
  }

  clear(): void {
    this.touched.length = this.tick = 0;
    this.ids.clear();
    for (const mirror of this.tables) mirror?.clear();
  }

  private readBlock(mirror: MirrorTable, kind: number, variant: number): void {
    const { table } = mirror;
    const { journal, blueprint } = table;
    const { rows: wireRows, length } = rows;
    if (kind === Block.Drop || kind === Block.Despawn) return this.readRemovals(mirror, variant);
    if (kind === Block.Spawn && variant === 0) return this.readSpawns(mirror);
    const section = blueprint.sections[variant] ?? malformed("a section is out of range");
    if (kind === Block.Sweep && variant === 0) return this.readChanges(mirror, 0, mirror.keptRows());
    if (kind === Block.Delta) return this.readChanges(mirror, variant, mirror.toOwnRows(rows));
    if (kind !== Block.State && (kind !== Block.Revoke || variant === 0)) malformed("a block is of no known kind");
    for (let i = 0; i < length; i++) {
      const row = mirror.rowOf(wireRows[i]);
      mirror.held[variant].toggle(row, kind === Block.State);
      journal.open(row);
      if (kind === Block.State) readWhole(reader, table, section, row, mirror.arrived.has(row));
      else for (let at = section.first; at < section.end; at++) table.reportIfChanged(row, at, blueprint.defaults[at]);
      journal.close();
    }
  }

  private readChanges({ table, coding }: MirrorTable, index: number, list: RowList): void {
    const section = table.blueprint.sections[index];
    readCoding(reader, coding, index === 0 ? section.end : 0);
    readDeltas(reader, table, section, coding, list);
  }

  private readSpawns(mirror: MirrorTable): void {
    const { table } = mirror;
    const { rows: list, length } = rows;
    if (this.ids.size + length > (this.options.maxEntities ?? Infinity)) malformed("it has too many entities");
    table.reserve(table.aliveCount + length);
    for (let i = 0, id = 0; i < length; i++) {
      id += reader.integer() + 1;
      const isTaken = this.ids.add(id, true) !== undefined;
      if (isTaken || id < 1 || !Number.isSafeInteger(id)) malformed("an id is invalid or taken");
      list[i] = mirror.arrive(list[i], id);
    }
    for (let i = 0; i < length; i++) readWhole(reader, table, table.blueprint.sections[0], list[i], true);
  }

  private readRemovals(mirror: MirrorTable, variant: number): void {
    const reason = REASONS[variant] ?? malformed("a despawn's reason is out of range");
    for (let i = 0; i < rows.length; i++) {
      const row = mirror.rowOf(rows.rows[i]);
      this.ids.delete(mirror.ids[row]);
      mirror.depart(row, reason);
    }
  }
}
