import type { Replica } from "../replica/replica.js";
import type { Field } from "../schema/blueprint.js";
import { type Cell, type Cells, sameCell } from "../schema/cells.js";
import { isObject, type Scope } from "../schema/field-type.js";
import { valueOf } from "../state/assign.js";
import { Entity, nameOf } from "../state/entity.js";
import type { Session } from "../world/session.js";
import type { World } from "../world/world.js";

const MAX_SHOWN = 160;

/** Each way in which a replica differs from what its peer may see, as a sentence. */
export function findDifferences(world: World, replicas: readonly Replica[]): string[] {
  const differences: string[] = [];
  const expected = new Map<Entity, Cells[]>();
  for (const entity of world.of(Entity)) {
    expected.set(
      entity,
      entity.net.table.blueprint.stateFields.map((field) => dueCells(world, entity, field, differences)),
    );
  }
  for (const replica of replicas) {
    const session = world.core.sessions.get(replica.peerId ?? 0);
    const say = (difference: string) => differences.push(`peer ${replica.peerId ?? "(not connected)"}: ${difference}`);
    for (const [entity, cells] of expected) {
      const copy = replica.find(entity.net.id);
      if (!session?.viewOf(entity).visible.has(entity.net.row)) continue;
      if (copy) compareEntity(entity, cells, copy, replica, session).forEach(say);
      else say(`${nameOf(entity)} is missing`);
    }
    for (const copy of replica.of(Entity)) {
      if (!session?.find(copy.net.id)) say(`${nameOf(copy)} is there, but is despawned or hidden`);
    }
  }
  return differences;
}

/** The field's value now, unless the class has opted out of sending that. */
function dueCells(world: World, entity: Entity, field: Field, differences: string[]): Cells {
  const { table, row } = entity.net;
  const { capture } = world.core.tableOf(entity);
  const sent = table.load(row, field);
  const isNew = capture.fresh.has(row);
  if (!isNew && (field.sync.oneTime || capture.paused.has(row))) return sent;
  const current = cellsOf(field, entity, world.store) ?? sent;
  const isManual = field.sync.manual || table.blueprint.options.manual;
  if (
    isNew ||
    !isManual ||
    capture.isMarked(row, field) ||
    sameCell(current, throughWire(field, sent, world.store)) ||
    sameCell(current, sent)
  )
    return current;
  differences.push(
    `${nameOf(entity)}.${field.name} is manual, and changed from ${showCells(field, sent, world.store)} to ${showCells(field, current, world.store)} with no markDirty`,
  );
  return sent;
}

function compareEntity(
  entity: Entity,
  due: readonly Cells[],
  copy: Entity,
  replica: Replica,
  session: Session,
): string[] {
  const { table, row, ownerId } = entity.net;
  const { store, population } = replica.core;
  const differences =
    ownerId === copy.net.ownerId
      ? []
      : [`${nameOf(entity)} is owned by ${ownerId}, but its copy by ${copy.net.ownerId}`];
  // A predicted entity is ahead on purpose, so it is its row that must agree.
  const isPredicted = population.tableOf(copy).simulated.has(copy.net.row) && !copy.net.hasStateAuthority;
  table.blueprint.stateFields.forEach((field, at) => {
    const theirs = copy.net.table.blueprint.stateFields[at];
    const mayHave = !field.to || session.viewOf(entity).members(field.to).has(row);
    const wanted = throughWire(theirs, mayHave ? due[at] : copy.net.table.blueprint.defaultsOf(theirs), store);
    const actual = isPredicted
      ? throughWire(theirs, copy.net.table.load(copy.net.row, theirs), store)
      : cellsOf(theirs, copy, store);
    if (actual && (sameCell(wanted, actual) || sameCell(wanted, throughWire(theirs, actual, store)))) return;
    const shown = actual ? showCells(theirs, actual, store) : showValue(valueOf(copy, theirs));
    differences.push(`${nameOf(entity)}.${field.name} should be ${showCells(theirs, wanted, store)}, but is ${shown}`);
  });
  return differences;
}

function cellsOf(field: Field, entity: Entity, scope: Scope): Cell[] | undefined {
  try {
    return field.type.flatten(valueOf(entity, field), scope);
  } catch {
    return undefined;
  }
}

function throughWire({ type }: Field, cells: Cells, scope: Scope): Cells {
  return type.resolvedIn(cells, scope) ?? cells;
}

function showCells({ type }: Field, cells: Cells, scope: Scope): string {
  return showValue(type.read(cells, 0, undefined, scope));
}

function showValue(value: unknown): string {
  const text = isObject(value) || typeof value === "string" ? JSON.stringify(value, toJson) : String(value);
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

function toJson(_key: string, value: unknown): unknown {
  if (value instanceof Entity) return nameOf(value);
  if (typeof value === "bigint") return `${value}n`;
  return isObject(value) && Symbol.iterator in value ? [...(value as Iterable<unknown>)] : value;
}
