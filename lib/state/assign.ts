import type { Blueprint, Field } from "../schema/blueprint.js";
import type { Cell } from "../schema/cells.js";
import type { Scope } from "../schema/field-type.js";
import { deepCopy, snap, unshare } from "../schema/rewrite.js";
import type { Entity } from "./entity.js";

type Fields = Record<string, unknown>;

export function valueOf(entity: Entity, { name }: Pick<Field, "name">): unknown {
  return (entity as unknown as Fields)[name];
}

/** As `valueOf`, for the library's own field too. */
export function replicatedValue(entity: Entity, field: Field): unknown {
  return field.role === "meta" ? entity.net.meta : valueOf(entity, field);
}

export function setValue(entity: Entity, { name }: Pick<Field, "name">, value: unknown): void {
  (entity as unknown as Fields)[name] = value;
}

/** Gives an entity's field the value that the cells hold, patching objects in place. */
export function assign(entity: Entity, field: Field, cells: ArrayLike<Cell>, scope: Scope): void {
  const { name, type, form } = field;
  if (form === "getter" && !Object.hasOwn(entity, name)) {
    // An own property shadows the getter, which then yields the replicated value.
    const value = type.read(cells, 0, undefined, scope);
    Object.defineProperty(entity, name, { value, writable: true, enumerable: true, configurable: true });
    return;
  }
  const current = type.isMutable ? valueOf(entity, field) : undefined;
  // An accessor may not work before now, so `unshareFields` has left it alone.
  const isConstant = form === "accessor" && (current === field.initial || Object.isFrozen(current));
  const value = type.read(cells, 0, isConstant ? deepCopy(type, current) : current, scope);
  if (!type.isMutable || value !== current || form === "accessor") setValue(entity, field, value);
}

/** Lets the entity's synced getters compute again. */
export function restoreGetters(entity: Entity, fields: readonly Field[]): void {
  for (const { name, form } of fields) if (form === "getter") Reflect.deleteProperty(entity, name);
}

/** Replaces each field's value by what `rewrite` makes of it. */
export function rewriteFields(
  entity: Entity,
  fields: readonly Field[],
  rewrite: (type: Field["type"], value: unknown) => unknown,
): void {
  for (const field of fields) {
    if (field.form === "getter") continue;
    const value = valueOf(entity, field);
    const rewritten = rewrite(field.type, value);
    if (!Object.is(value, rewritten)) setValue(entity, field, rewritten);
  }
}

/** Rounds the fields that an owner predicts to wire precision. */
export function snapFields(entity: Entity, scope: Scope): void {
  rewriteFields(entity, entity.net.table.blueprint.predictedFields, (type, value) => snap(type, value, scope));
}

/**
 * Makes it safe to patch the entity's objects in place. A new entity is checked against every
 * other of its class, which finds shared constants; a used one can only be checked against itself.
 */
export function unshareFields(entity: Entity, blueprint: Blueprint, isNew: boolean): void {
  let seen = isNew ? blueprint.claimed : undefined;
  for (const field of blueprint.stateFields) {
    if (!field.type.isMutable || field.form !== "field") continue;
    rewriteFields(entity, [field], (type, value) => unshare(type, value, (seen ??= new WeakSet())));
  }
}
