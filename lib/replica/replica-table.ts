import type { MirrorTable } from "../protocol/mirror-table.js";
import type { Field } from "../schema/blueprint.js";
import { type Cell, sameCell } from "../schema/cells.js";
import type { Scope } from "../schema/field-type.js";
import { assign, valueOf } from "../state/assign.js";
import type { Entity } from "../state/entity.js";
import { GROUP_HEADER } from "../state/journal.js";
import { type Moves, movesOf, type OtherField } from "../state/move.js";
import { prefetchCollections } from "../state/prefetch.js";
import { RowSet } from "../state/rows.js";
import type { Store } from "../state/store.js";
import type { Table } from "../state/table.js";
import type { References } from "./references.js";

const cells: Cell[] = [];

/** Moves one class's rows into its entities. */
export class ReplicaTable {
  readonly table: Table;
  /** Rows that this client writes, and those together with the ones that it predicts. */
  readonly authored = new RowSet();
  readonly simulated = new RowSet();
  private readonly moves: Moves;
  /** A journal's group that names every state field. */
  private readonly wholeRow: Int32Array;

  constructor(
    readonly mirror: MirrorTable,
    private readonly store: Store,
    private readonly references: References,
    private readonly onMeta: (entity: Entity) => void,
  ) {
    this.table = mirror.table;
    this.moves = movesOf(this.table.blueprint);
    const entries = this.table.blueprint.stateFields.flatMap(({ firstColumn }) => [firstColumn, 0]);
    this.wholeRow = Int32Array.of(0, GROUP_HEADER + entries.length, ...entries);
  }

  /** What this client wrote itself was reported when it did. */
  readonly isEcho = (row: number, field: Field): boolean => field.reachesOwner && this.authored.has(row);

  /** Gives an entity what its row holds. Where this client simulates it, its own fields are left. */
  assignRow(row: number): void {
    this.wholeRow[0] = row;
    this.moves.groups(this.table, this.wholeRow, this.wholeRow.length, this.exemptRows, this.take, 0);
  }

  /** Gives the entities the fields in the journal. */
  assignChanges(): void {
    const { table, moves } = this;
    const { journal } = table;
    const moved = journal.sheetRows === 0 ? 0 : (moves.sheet?.(table, this.exemptRows, this.take) ?? 0);
    const { entries, length } = moved === 0 ? journal.groups() : journal;
    prefetchCollections(table);
    // Groups that came before the sheet are of other rows, which it has given nothing.
    moves.groups(table, entries, length, this.exemptRows, this.take, journal.sheetStart === 0 ? moved : 0);
  }

  /** The rate and teleports of an entity that this client writes are its own to say. */
  assignMeta({ net }: Entity, row: number): void {
    const meta = this.table.metaOf(row);
    net.meta = this.authored.has(row) ? { ...net.meta, ownerId: meta.ownerId } : meta;
  }

  assignField(entity: Entity, row: number, field: Field): void {
    const { table } = this;
    try {
      assign(entity, field, table.load(row, field, cells), this.store);
    } catch (error) {
      this.store.report(error);
    }
  }

  /** Whether the field still has its row's value, as that resolved in `scope`. */
  isAsReceived(entity: Entity, field: Field, scope: Scope): boolean {
    const received = field.type.read(this.table.load(entity.net.row, field, cells), 0, undefined, scope);
    const [theirs, ours] = [received, valueOf(entity, field)].map((value) => field.type.flatten(value, this.store));
    return theirs !== undefined && ours !== undefined && sameCell(theirs, ours);
  }

  /** Undefined for a class that no client can simulate. */
  private get exemptRows(): Int32Array | undefined {
    const { blueprint, rowWords } = this.table;
    return blueprint.isRunByOwner ? this.simulated.reserve(rowWords) : undefined;
  }

  private readonly take: OtherField = (entity, row, field) => {
    if (field.role === "meta") return this.onMeta(entity);
    if (field.role !== "state") return;
    if (!(field.reachesOwner && this.simulated.has(row))) this.assignField(entity, row, field);
    if (field.type.refs.length > 0) this.references.note(entity, field, this.table.load(row, field, cells));
  };
}
