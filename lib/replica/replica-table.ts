import type { MirrorTable } from "../protocol/mirror-table.js";
import type { Field } from "../schema/blueprint.js";
import { type Cell, sameCell } from "../schema/cells.js";
import type { Scope } from "../schema/field-type.js";
import { META_TYPE } from "../schema/meta.js";
import { assign, type Move, moveOf, valueOf } from "../state/assign.js";
import type { Entity } from "../state/entity.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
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
  private readonly move: Move;

  constructor(
    readonly mirror: MirrorTable,
    private readonly store: Store,
    private readonly references: References,
  ) {
    this.table = mirror.table;
    this.move = moveOf(this.table.blueprint);
  }

  /** What this client wrote itself was reported when it did. */
  readonly isEcho = (row: number, field: Field): boolean => field.reachesOwner && this.authored.has(row);

  /** Gives an entity what its row holds. Where this client simulates it, its own fields are left. */
  assignRow(entity: Entity, row: number): void {
    const isSimulated = this.simulated.has(row);
    for (const field of this.table.blueprint.stateFields) this.take(entity, row, field, isSimulated);
  }

  /** Gives the entities the fields in the journal, and tells of those whose own record changed. */
  assignChanges(onMeta: (entity: Entity) => void): void {
    const { entities, journal, blueprint } = this.table;
    const { entries, length } = journal;
    const { fieldAt } = blueprint;
    for (let group = 0; group < length; group = entries[group + 1]) {
      const row = entries[group];
      const entity = entities[row];
      if (entity === undefined) continue;
      const isSimulated = this.simulated.has(row);
      let last: Field | undefined;
      for (let at = group + GROUP_HEADER, end = entries[group + 1]; at < end; at += ENTRY_SIZE) {
        const field = fieldAt[entries[at]];
        if (field === last) continue;
        last = field;
        if (field.role === "state") this.take(entity, row, field, isSimulated);
        else if (field.role === "meta") onMeta(entity);
      }
    }
  }

  /** The rate and teleports of an entity that this client writes are its own to say. */
  assignMeta({ net }: Entity, row: number): void {
    const meta = META_TYPE.read(this.table.load(row, this.table.blueprint.metaField, cells), 0, undefined, this.store);
    net.meta = this.authored.has(row) ? { ...net.meta, ownerId: meta.ownerId } : meta;
  }

  assignField(entity: Entity, row: number, field: Field): void {
    const { table } = this;
    try {
      if (this.move(entity, field.position, table.words, row * table.stride)) return;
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

  private take(entity: Entity, row: number, field: Field, isSimulated: boolean): void {
    if (!(isSimulated && field.reachesOwner)) this.assignField(entity, row, field);
    if (field.type.refs.length > 0) this.references.note(entity, field, this.table.load(row, field, cells));
  }
}
