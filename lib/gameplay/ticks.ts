import type { Entity } from "../index.js";

const RATE_WITH_NO_WORLD = 30;

export function tickRateOf({ net }: Entity): number {
  return net.world?.tickRate ?? RATE_WITH_NO_WORLD;
}
