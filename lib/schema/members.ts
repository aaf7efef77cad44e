import { type FieldType, isObject, show } from "./field-type.js";
import type { Audience, SyncedOptions } from "./options.js";
import type { Level } from "./registry.js";
import { float64 } from "./types/floats.js";
import { bool, int64 } from "./types/integers.js";
import { string } from "./types/text.js";

/** A replicated member, with its global index and its type settled. */
export interface Member {
  readonly name: string;
  readonly index: number;
  readonly type: FieldType;
  readonly to: Audience | undefined;
  readonly sync: SyncedOptions;
  /** "getter" has no setter, and "accessor" has one. */
  readonly form: "field" | "getter" | "accessor";
  readonly initial: unknown;
}

const INFERRED: Record<string, (() => FieldType) | undefined> = {
  number: float64,
  boolean: bool,
  string,
  bigint: int64,
};

export function resolveMembers(levels: readonly Level[], probe: object): Member[] {
  const members: Member[] = [];
  for (const { className, declarations } of levels) {
    const base = (members.at(-1)?.index ?? -1) + 1;
    const declared = [...declarations.members.values()].map((it) => ({ ...it, form: formOf(probe, it.name) }));
    // The dialects decorate getters and fields in different orders; this order is the same in both.
    const ordered = [
      ...declared.filter((it) => it.synced).sort((a, b) => a.synced!.index - b.synced!.index),
      ...declared.filter((it) => !it.synced && it.form === "field"),
      ...declared.filter((it) => !it.synced && it.form !== "field"),
    ];
    for (const { name, synced, networked, form } of ordered) {
      const initial = initialValue(probe, name);
      members.push({
        name,
        index: synced ? base + synced.index : (members.at(-1)?.index ?? -1) + 1,
        type: networked?.type ?? inferType(probe, `${className}.${name}`, name, initial),
        to: networked?.to,
        sync: synced ?? {},
        form,
        initial,
      });
    }
  }
  return members;
}

function formOf(holder: object | null, name: string): Member["form"] {
  if (!holder) return "field";
  const descriptor = Object.getOwnPropertyDescriptor(holder, name);
  if (!descriptor) return formOf(Object.getPrototypeOf(holder), name);
  return descriptor.set ? "accessor" : descriptor.get ? "getter" : "field";
}

function initialValue(probe: object, name: string): unknown {
  try {
    return Reflect.get(probe, name);
  } catch {
    // A getter may need state that only a spawned entity has.
    return undefined;
  }
}

function inferType(probe: object, where: string, name: string, initial: unknown): FieldType {
  const hint: unknown = initial === undefined && Reflect.getMetadata("design:type", probe, name);
  const isPrimitive = [Number, Boolean, String, BigInt].includes(hint as never);
  const infer = INFERRED[isPrimitive ? (hint as typeof Number).name.toLowerCase() : typeof initial];
  if (infer) return infer();
  throw new TypeError(
    `${where} starts as ${show(initial)}, so its type cannot be inferred: add @Networked(${suggest(initial)})`,
  );
}

function suggest(value: unknown): string {
  if (!isObject(value)) return "t.optional(…)";
  if (Array.isArray(value)) return "t.array(…)";
  if (value instanceof Map) return "t.map(…)";
  if (value instanceof Set) return "t.set(…)";
  if (value instanceof Uint8Array) return "t.bytes()";
  if (ArrayBuffer.isView(value)) return `t.typedArray(${value.constructor.name})`;
  if ("x" in value && "y" in value) return "w" in value ? "t.quat()" : "z" in value ? "t.vec3()" : "t.vec2()";
  return "t.struct({ … })";
}
