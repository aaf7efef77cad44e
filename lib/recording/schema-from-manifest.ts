import { defineEvent, type Schema } from "../protocol/catalog.js";
import type { Manifest } from "../protocol/manifest.js";
import { Rpc } from "../replica/rpc.js";
import { ownerAuthority } from "../replica/shared-mode/owner-authority.js";
import type { ClassDescription } from "../schema/blueprint.js";
import { decorate, Input, Networked, Synced, Synchronized } from "../schema/decorators.js";
import { type Description, type FieldType, NO_SCOPE, requireArgument } from "../schema/field-type.js";
import * as t from "../schema/types/index.js";
import { Entity } from "../state/entity.js";

const MAX_DEPTH = 32;
const MAX_FIELDS = 4096;

type Build = (parameters: never[], inner: (description: Description) => FieldType) => FieldType;

const BUILDERS = new Map<string, Build>([
  ["int", ([min, max]) => t.int(min, max)],
  ["int64", t.int64],
  ["counter", t.counter],
  ["bool", t.bool],
  ["press", t.press],
  ["enum", ([members]) => t.enum(members as readonly string[])],
  ["float32", t.float32],
  ["float64", t.float64],
  ["float", ([min, max, precision]) => t.float(min, max, precision)],
  ["angle", ([bits]) => t.angle(bits)],
  ["quat", ([bits]) => t.quat(bits)],
  ["string", ([maxBytes]) => t.string(maxBytes)],
  ["ref", () => t.ref(() => Entity)],
  ["optional", ([type], inner) => t.optional(inner(type))],
  ["array", ([item, capacity], inner) => t.array(inner(item), capacity)],
  ["map", ([key, item, capacity], inner) => t.map(inner(key), inner(item), capacity)],
  ["set", ([key, capacity], inner) => t.set(inner(key), capacity)],
  ["typedArray", ([name, capacity]) => t.typedArray(Reflect.get(globalThis, name) as Uint8ArrayConstructor, capacity)],
  [
    "struct",
    ([members], inner) =>
      t.struct(Object.fromEntries((members as [string, Description][]).map(([name, type]) => [name, inner(type)]))),
  ],
  // Without the game's code, a custom value stays in its wire form.
  [
    "custom",
    ([name, wire], inner) => t.custom({ name, wire: inner(wire), encode: (value) => value, decode: (value) => value }),
  ],
]);

function typeFrom([name, ...parameters]: Description, depth = 0): FieldType {
  const build = BUILDERS.get(name);
  requireArgument(build !== undefined, `it has a type named ${JSON.stringify(name)}`);
  requireArgument(depth <= MAX_DEPTH, `its types nest more than ${MAX_DEPTH} deep`);
  return build(parameters as never[], (inner) => typeFrom(inner, depth + 1));
}

function classFrom(key: string, { fields, rpcs, input, authority }: ClassDescription): new () => Entity {
  requireArgument(fields.length <= MAX_FIELDS, `${key} has more than ${MAX_FIELDS} fields`);
  const initials = new Map<string, FieldType | undefined>();
  class Recorded extends Entity {
    constructor() {
      super();
      for (const [name, type] of initials)
        Reflect.set(this, name, type?.read(type.emptyCells(), 0, undefined, NO_SCOPE));
    }
  }
  const define = (name: string, descriptor: PropertyDescriptor) =>
    Object.defineProperty(Recorded.prototype, name, { configurable: true, ...descriptor });
  const members = new Map<string, object[]>();
  for (const { name, index, type: description, to, computed } of fields) {
    const type = typeFrom(description);
    members.set(name, [Synced(index), Networked(type, { to })]);
    if (computed) define(name, { get: () => undefined });
    else initials.set(name, type);
    if (typeof to === "object" && !fields.some((it) => it.name === to.group)) define(to.group, { writable: true });
  }
  for (const { name, args, returns, to } of rpcs) {
    define(name, { value: () => {}, writable: true });
    members.set(name, [Rpc({ args: args.map((it) => typeFrom(it)), returns: returns && typeFrom(returns), to })]);
  }
  if (input) {
    const name = members.has("input") ? "recorded input" : "input";
    initials.set(name, typeFrom(input));
    members.set(name, [Input(initials.get(name) as FieldType<object>)]);
  }
  Object.defineProperty(Recorded, "name", { value: key });
  return decorate(Recorded, Object.fromEntries(members), Synchronized({ authority: authority && ownerAuthority }));
}

/** Classes and events that hold the data of a game whose own are not at hand. */
export function schemaFrom({ types, events, sceneData }: Manifest): Schema {
  return {
    types: Object.fromEntries(types.map(([key, description]) => [key, classFrom(key, description)])),
    events: Object.fromEntries(events.map(([key, type]) => [key, defineEvent(typeFrom(type))])),
    sceneData: sceneData && typeFrom(sceneData),
  };
}
