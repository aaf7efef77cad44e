import type { Field } from "../schema/blueprint.js";

import { valueOf } from "../state/assign.js";
import type { Entity } from "../state/entity.js";
import { toError } from "../state/errors.js";
import type { Source } from "./source.js";
import { formatValue } from "./text/values.js";

/** A replica holds the class's initial value for a field that it is not sent. */
export function isWithheld({ replica }: Source, entity: Entity, { to, firstColumn }: Field): boolean {
  if (!replica || !to || (entity.net.hasStateAuthority && to === "owner")) return false;
  const { table, row } = entity.net;
  const section = table.blueprint.sections.findIndex(({ end }) => firstColumn < end);
  return !replica.core.mirror.tableAt(table.type.index).holds(row, section);
}

export interface Reading {
  readonly text: string;
  readonly tone?: "faint" | "bad";
}

/** A field of a spawned entity, in about `room` characters at most. */
export function readField(source: Source, entity: Entity, field: Field, room: number): Reading {
  if (isWithheld(source, entity, field)) return { text: "not sent", tone: "faint" };
  try {
    return { text: formatValue(valueOf(entity, field), field.type.description, room) };
  } catch (error) {
    return { text: `threw ${toError(error).message}`, tone: "bad" };
  }
}
