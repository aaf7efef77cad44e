import type { Field } from "../schema/blueprint.js";
import { sameCell } from "../schema/cells.js";
import { valueOf } from "../state/assign.js";
import type { Entity } from "../state/entity.js";
import { toError } from "../state/errors.js";
import type { Source } from "./source.js";
import { formatValue } from "./text/values.js";

/** A replica holds the class's initial value for a field that it is not sent, and is not told its groups. */
export type Receipt = "sent" | "withheld" | "unknown";

export function receiptOf({ replica, viewerId }: Source, entity: Entity, { to }: Field): Receipt {
  if (!replica || !to) return "sent";
  const { ownerId, table, row } = entity.net;
  if (to === "owner") {
    if (ownerId === undefined) return "withheld";
    return viewerId === undefined ? "unknown" : ownerId === viewerId ? "sent" : "withheld";
  }
  // A recording may hold the game's initial values as if they had arrived, and does not say what they are.
  if (viewerId === undefined || viewerId !== replica.peerId) return "unknown";
  // A group's fields arrive together, so any that is not initial speaks for them all.
  const { sections, defaults } = table.blueprint;
  const { first, end } = sections.find((it) => typeof it.to === "object" && it.to.group === to.group)!;
  for (let column = first; column < end; column++)
    if (!sameCell(table.get(row, column), defaults[column])) return "sent";
  return "unknown";
}

export interface Reading {
  readonly text: string;
  readonly tone?: "faint" | "bad";
}

/** A field of a spawned entity, in about `room` characters at most. */
export function readField(source: Source, entity: Entity, field: Field, room: number): Reading {
  const receipt = receiptOf(source, entity, field);
  if (receipt === "withheld") return { text: "not sent", tone: "faint" };
  try {
    const text = formatValue(valueOf(entity, field), field.type.description, room);
    return receipt === "sent" ? { text } : { text: `not sent, or ${text}`, tone: "faint" };
  } catch (error) {
    return { text: `threw ${toError(error).message}`, tone: "bad" };
  }
}
