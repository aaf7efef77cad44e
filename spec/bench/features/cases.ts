import type { Case } from "../case.js";

const authority = () => import("./authority.js");
const scenes = () => import("./scenes.js");
const interpolation = () => import("./interpolation.js");
const shots = (kind) => async () => (await import("./projectiles.js")).projectiles(kind);
const beside = { peer: shots("transformProjectile"), baseline: "the transform projectile" };

export const featureCases: Case[] = [
  { name: "rpc", ours: async () => (await authority()).rpcRoundTrips() },
  { name: "relay", ours: async () => (await authority()).relay() },
  {
    name: "scene",
    ours: async () => (await scenes()).sceneChange(),
    peer: async () => (await scenes()).join(),
    baseline: "a join",
    targets: { total: 0.5 },
  },
  { name: "data-projectile", ours: shots("dataProjectile"), ...beside },
  { name: "shot-buffer", ours: shots("shotBuffer"), ...beside, targets: { bytes: 10 } },
  {
    name: "interpolation",
    ours: async () => (await interpolation()).timelineSampling(),
    peer: async () => (await interpolation()).predictSampling(),
    targets: { sample: 2 },
  },
  ...(["unit", "float64", "body", "inventory"] as const).map((shape) => ({
    name: `allocation-${shape}`,
    ours: async () => (await import("./allocation.js")).allocation(shape),
  })),
];
