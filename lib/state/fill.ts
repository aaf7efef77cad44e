import type { Blueprint, Field } from "../schema/blueprint.js";
import { chunked, flatten } from "../schema/comparisons.js";
import { Generator } from "../schema/generator.js";
import { TextType } from "../schema/types/text.js";
import type { Capture } from "./capture.js";
import type { Entity } from "./entity.js";
import type { Table } from "./table.js";

type FillPart = (capture: Capture, table: Table, entity: Entity, row: number) => void;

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
  return !sync.frequency && (type instanceof TextType || type.columns.every(({ kind }) => kind === "word"));
}

function generate(fields: readonly Field[], stride: number): FillPart | undefined {
  const code = new Generator();
  const moves = fields.map((field) => {
    const general = `{ capture.fillField(row, ${code.constant(field)}); }`;
    const { type, name, firstColumn } = field;
    const flat = flatten(code, type, code.property("entity", name));
    if (!flat) return general;
    const [test, stores] =
      type instanceof TextType
        ? [
            `${flat.test} && ${code.constant(type.surelyFits)}(${flat.cells[0]})`,
            `table.set(row, ${firstColumn}, ${flat.cells[0]});`,
          ]
        : [
            flat.test,
            flat.cells.map((cell, offset) => `words[(at + ${firstColumn + offset}) | 0] = ${cell};`).join(" "),
          ];
    return `try { if (${test}) { ${stores} } else ${general} } catch ${general}`;
  });
  const body = `const { words } = table, at = Math.imul(row, ${stride}); ${moves.join("\n")}`;
  return code.compile("capture, table, entity, row", body) as FillPart | undefined;
}
