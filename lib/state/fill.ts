import type { Blueprint, Field } from "../schema/blueprint.js";
import { chunked, flatten } from "../schema/comparisons.js";
import { Generator } from "../schema/generator.js";
import type { Capture } from "./capture.js";
import type { Entity } from "./entity.js";

type FillPart = (capture: Capture, words: Int32Array, entity: Entity, row: number) => void;

/** How a new entity's row is filled: by generated code, and then the other fields by `Capture.fillField`. */
export interface Fill {
  readonly parts: readonly FillPart[];
  readonly others: readonly Field[];
}

const fills = new WeakMap<Blueprint, Fill>();

export function fillOf(blueprint: Blueprint): Fill {
  if (!fills.has(blueprint)) {
    const plain = blueprint.stateFields.filter(isPlain);
    const parts = chunked(plain).map((fields) => generate(fields, blueprint.stride));
    const others = blueprint.fields.filter((field) => !plain.includes(field));
    fills.set(
      blueprint,
      parts.every((part) => part !== undefined) ? { parts, others } : { parts: [], others: blueprint.fields },
    );
  }
  return fills.get(blueprint)!;
}

function isPlain({ sync, type }: Field): boolean {
  return !sync.frequency && type.columns.every(({ kind }) => kind === "word");
}

function generate(fields: readonly Field[], stride: number): FillPart | undefined {
  const code = new Generator();
  const moves = fields.map((field) => {
    const general = `{ capture.fillField(row, ${code.constant(field)}); }`;
    const flat = flatten(code, field.type, code.property("entity", field.name));
    const stores = flat?.cells.map((cell, offset) => `words[(at + ${field.firstColumn + offset}) | 0] = ${cell};`);
    return flat ? `try { if (${flat.test}) { ${stores!.join(" ")} } else ${general} } catch ${general}` : general;
  });
  const body = `const at = Math.imul(row, ${stride}); ${moves.join("\n")}`;
  return code.compile("capture, words, entity, row", body) as FillPart | undefined;
}
