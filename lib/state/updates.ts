import type { Field } from "../schema/blueprint.js";
import type { Cell } from "../schema/cells.js";
import type { Scope } from "../schema/field-type.js";
import { type Meta, META_TYPE } from "../schema/meta.js";
import type { Entity } from "./entity.js";
import type { Update } from "./events.js";
import { ENTRY_SIZE, GROUP_HEADER } from "./journal.js";
import type { Table } from "./table.js";

/** References resolve differently before and after a tick. */
export interface Moment {
  readonly now: Scope;
  readonly before: Scope;
}

const cells: Cell[] = [];

/** A field's cells as they were before this group of the journal. The result is scratch space. */
function previousCells(table: Table, group: number, field: Field): Cell[] {
  const { entries } = table.journal;
  table.load(entries[group], field, cells);
  for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE) {
    const offset = entries[at] - field.firstColumn;
    if (offset >= 0 && offset < field.type.columns.length) cells[offset] = table.previousAt(entries[group], at);
  }
  return cells;
}

export function previousMeta(table: Table, group: number): Meta {
  return META_TYPE.read(previousCells(table, group, table.blueprint.metaField), 0);
}

export function emptyUpdate(entity: Entity, tick: number): Update {
  return { entity, changes: {}, previous: {}, tick };
}

/** Adds a field of a journal's group to an update, unless an earlier group already did. */
export function addChange(update: Update, table: Table, group: number, field: Field, moment: Moment): void {
  const { name, type } = field;
  const changes = update.changes as Record<string, unknown>;
  if (Object.hasOwn(changes, name)) return;
  changes[name] = type.read(table.load(table.journal.entries[group], field, cells), 0, undefined, moment.now);
  const previous = update.previous as Record<string, unknown>;
  previous[name] = type.read(previousCells(table, group, field), 0, undefined, moment.before);
}
