import type { Entity, Side } from "../index.js";

const RATE_WITH_NO_WORLD = 30;

export function tickRateOf({ net }: Entity): number {
  return net.world?.tickRate ?? RATE_WITH_NO_WORLD;
}

export function worldOf({ net }: Entity): Side {
  if (net.world) return net.world;
  throw new Error(`A ${net.type} needs a world for its shots: test it with Isolated, from tickwire/testing`);
}
