import type { FieldType } from "./field-type.js";
import { ScalarType } from "./types/scalar.js";
import { StructType } from "./types/struct.js";

let isForbidden = false;
let compiledCount = 0;

/**
 * Builds one function whose property accesses belong to one class, which keeps them monomorphic.
 * The code only moves and compares values: conversions stay in the types, and are called from it.
 * Names enter the source only through `property`, as quoted strings.
 */
export class Generator {
  private readonly constants: unknown[] = [];
  private readonly variables: string[] = [];

  constant(value: unknown): string {
    if (!this.constants.includes(value)) this.constants.push(value);
    return `k${this.constants.indexOf(value)}`;
  }

  property(object: string, name: string): string {
    return `${object}[${JSON.stringify(name)}]`;
  }

  /** Statements that patch `target` from words, if `test` holds. Undefined if plain moves are not enough. */
  patch(
    type: FieldType,
    target: string,
    word: (index: number) => string,
    isMember = false,
  ): { readonly test: string; readonly body: string } | undefined {
    const held = this.variable();
    if (type instanceof ScalarType) {
      const read = `${this.constant(type.scalar.fromWords)}(${word(0)}, ${type.words > 1 ? word(1) : 0}`;
      if (type.isMutable) return { test: this.isObject(held, target), body: `${read}, ${held});` };
      // A member may have a setter, or none, so it is left alone unless it changes.
      const guard = isMember ? `if (!Object.is(${target}, ${held}))` : "";
      return { test: "true", body: `${held} = ${read}, undefined); ${guard} ${target} = ${held};` };
    }
    if (!(type instanceof StructType)) return undefined;
    const parts = type.members.map((member) =>
      this.patch(member.type, this.property(held, member.name), (index) => word(member.at + index), true),
    );
    if (!parts.every((part) => part !== undefined)) return undefined;
    return {
      test: [this.isObject(held, target), ...parts.map(({ test }) => test)].join(" && "),
      body: parts.map(({ body }) => body).join(" "),
    };
  }

  /** Undefined where the runtime forbids generated code. */
  compile(parameters: string, body: string): unknown {
    if (isForbidden) return undefined;
    const constants = this.constants.map((_, index) => `k${index}`);
    const variables = this.variables.map((name) => `let ${name};`).join(" ");
    // The engine shares type feedback among equal sources, so each gets a name of its own.
    const source = `"use strict";
      return function generated${compiledCount++}(${parameters}) { ${variables} ${body} }`;
    try {
      // oxlint-disable-next-line typescript/no-implied-eval
      return new Function(...constants, source)(...this.constants);
    } catch (error) {
      if (!(error instanceof EvalError)) throw error;
      isForbidden = true;
      return undefined;
    }
  }

  isObject(held: string, value: string): string {
    return `typeof (${held} = ${value}) === "object" && ${held} !== null`;
  }

  variable(): string {
    this.variables.push(`v${this.variables.length}`);
    return this.variables.at(-1)!;
  }
}
