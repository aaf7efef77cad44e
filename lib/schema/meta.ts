import { array } from "./types/collections.js";
import { custom } from "./types/custom.js";
import { counter, uint32, uint8 } from "./types/integers.js";
import { struct } from "./types/struct.js";

/** What the library itself replicates about an entity. In each member, 0 means none. */
export interface Meta {
  readonly ownerId: number;
  readonly parentId: number;
  /** Ticks between syncs, where that overrides the class's rate. */
  readonly period: number;
  /** Counts teleports, and wraps. */
  readonly teleports: number;
}

export const NO_META: Meta = { ownerId: 0, parentId: 0, period: 0, teleports: 0 };

// As a list of at most one, it costs a plain entity one cell and one bit.
export const META_TYPE = custom({
  name: "meta",
  wire: array(struct({ ownerId: uint32(), parentId: counter(), period: uint32(), teleports: uint8() }), 1),
  encode: (meta: Meta) => (meta === NO_META ? [] : [meta]),
  decode: ([meta]) => meta ?? NO_META,
});
