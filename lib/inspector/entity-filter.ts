import type { Field } from "../schema/blueprint.js";
import { valueOf } from "../state/assign.js";
import type { Entity } from "../state/entity.js";
import { isWithheld } from "./reading.js";
import type { Source } from "./source.js";

type Test = (entity: Entity) => boolean;

/**
 * Every word of the query must hold: `#12` is an id, `health<20` compares a field or `owner` by
 * `=`, `<` or `>`, and any other word is part of the class's key or of a text field.
 */
export function entityFilter(source: Source, query: string): Test {
  const tests = (query.replace(/\s*([=<>])\s*/g, "$1").match(/\S+/g) ?? []).map((word) => testOf(source, word));
  return (entity) => tests.every((test) => test(entity));
}

function testOf(source: Source, word: string): Test {
  if (/^#\d+$/.test(word)) return ({ net }) => net.id === Number(word.slice(1));
  const [, name, operator, operand] = /^([^=<>]+)([=<>])(.+)$/.exec(word) ?? [];
  if (name) {
    return (entity) => {
      const field = entity.net.table.blueprint.fieldsByName.get(name);
      const value = field ? shownValue(source, entity, field) : name === "owner" ? entity.net.ownerId : undefined;
      return compare(value, operator, operand);
    };
  }
  const part = word.toLowerCase();
  const holds = (text: unknown) => typeof text === "string" && text.toLowerCase().includes(part);
  return (entity) =>
    holds(entity.net.type) ||
    entity.net.table.blueprint.stateFields.some((field) => holds(shownValue(source, entity, field)));
}

function compare(value: unknown, operator: string, operand: string): boolean {
  if (typeof value === "string" || typeof value === "boolean")
    return operator === "=" && String(value).toLowerCase() === operand.toLowerCase();
  if (typeof value !== "number" && typeof value !== "bigint") return false;
  const bound = Number(operand);
  return operator === "<" ? value < bound : operator === ">" ? value > bound : Number(value) === bound;
}

function shownValue(source: Source, entity: Entity, field: Field): unknown {
  try {
    return isWithheld(source, entity, field) ? undefined : valueOf(entity, field);
  } catch {
    // The entity's row shows what its getter threw.
    return undefined;
  }
}
