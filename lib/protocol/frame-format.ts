import type { DespawnReason } from "../state/events.js";

/** A packet's first byte. */
export const Packet = { Hello: 1, Welcome: 2, Close: 3, Frame: 4, Ping: 5, Pong: 6, Ack: 7 } as const;

/**
 * What a block of a frame does to its rows. Blocks come in order of table, then of kind, then of
 * variant, each at most once. The variant is a reason for Drop and Despawn, and otherwise a section.
 */
export const Block = {
  /** Removes entities before their rows are reused. */
  Drop: 0,
  Spawn: 1,
  /** Replaces a section with whole records. */
  State: 2,
  /** A Delta of section 0 that names no rows: it is for each that the reader had before the frame, and kept. */
  Sweep: 3,
  Delta: 4,
  /** Resets a section that the peer may no longer see. */
  Revoke: 5,
  /** Removes entities after their last changes. */
  Despawn: 6,
} as const;

export const BLOCK_BITS = 3;
export const MESSAGE_ORDER = 2;

export const REASONS = ["despawned", "hidden", "scene"] as const satisfies DespawnReason[];
export type WireReason = (typeof REASONS)[number];
