import { CountersType } from "./types/counters.js";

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

// As a list that is usually empty, it costs a plain entity one cell and one bit.
export const META_TYPE = new CountersType<Meta>(
  4,
  (meta) => (meta === NO_META ? [] : [meta.ownerId, meta.parentId, meta.period, meta.teleports]),
  (numbers) =>
    numbers.length < 4
      ? NO_META
      : { ownerId: numbers[0], parentId: numbers[1], period: numbers[2], teleports: numbers[3] },
);
