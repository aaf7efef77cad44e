import { blueprintOf } from "./blueprint.js";
import { hashJson } from "./hash.js";
import type { AnyClass } from "./registry.js";

/** A class's replicated shape. Offsets and sizes are in 32-bit words. */
export interface Layout {
  readonly fields: readonly {
    readonly name: string;
    readonly index: number;
    readonly offset: number;
    readonly words: number;
  }[];
  readonly wordCount: number;
  /** Equal for two classes that can talk to each other. */
  readonly hash: string;
}

/** The layout of a class, with the fields of its base classes first. */
export function layoutOf(Class: AnyClass): Layout {
  const blueprint = blueprintOf(Class);
  let wordCount = 0;
  const fields = blueprint.members.map(({ name, index, type: { words } }) => {
    wordCount += words;
    return { name, index, offset: wordCount - words, words };
  });
  return { fields, wordCount, hash: hashJson(blueprint.describe()) };
}
