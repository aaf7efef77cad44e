import type { Case } from "../case.js";
import { runWorkload, type Workload } from "./workloads.js";

function compared(name: string, workload: Workload, targets: Case["targets"] = {}, hasPeer = true): Case {
  // The peer's buffer is large enough for a whole state, and no larger.
  const bufferBytes =
    16_384 + workload.units * (workload.shape === "list" ? 80_000 : workload.shape === "inventory" ? 500 : 80);
  const colyseus = async () => {
    const { colyseusSystem } = await import("./colyseus-system.js");
    return runWorkload((options) => colyseusSystem(options, workload.radius ? 32 << 20 : bufferBytes), workload);
  };
  const tickwire = async () => runWorkload((await import("./tickwire-system.js")).tickwireSystem, workload);
  return { name, targets, ours: tickwire, peer: hasPeer ? colyseus : undefined };
}

const swarm = { shape: "unit", units: 10_000 } as const;
const inventory = { shape: "inventory", units: 1000, share: 0.1 } as const;
const interest = { ...swarm, clients: 200, radius: 60 } as const;

export const headlineCases = [
  compared("swarm", swarm, { server: 5, client: 10, bytes: 4 }),
  compared("swarm32", { ...swarm, shape: "float32" }, { server: 3, client: 10, bytes: 2.5 }),
  compared("sparse10", { ...swarm, share: 0.1 }, { server: 3, client: 8, bytes: 3.5 }),
  compared("sparse1", { ...swarm, share: 0.01 }, { server: 0.7, client: 4, bytes: 2.5 }),
  compared("sparse1-manual", { ...swarm, share: 0.01, isManual: true }, { server: 3, client: 4, bytes: 2.5 }),
  compared("room", { ...swarm, units: 100, clients: 16 }, { server: 2.5, client: 8, bytes: 3 }),
  compared("churn", { ...swarm, units: 2000, kind: "churn", despawns: true }, { server: 3, client: 4, bytes: 2 }),
  compared("join", { ...swarm, kind: "join" }, { server: 3, client: 4, bytes: 2 }),
  compared("inventory", inventory, { server: 0.5, client: 2, bytes: 2 }),
  compared("inventory-manual", { ...inventory, isManual: true }, { server: 2, client: 2, bytes: 2 }),
  compared("bodies", { shape: "body", units: 1000 }, { server: 3, bytes: 3 }),
  compared("interest", interest, { server: 20, client: 5, bytes: 2.5 }),
  compared("memory", { ...swarm, kind: "memory" }, { bytes: 2 }),
  compared("crowd", { ...interest, units: 500, radius: 1000 }),
  compared("rule", { ...interest, byTeam: true }),
];

const atEachSize = (name: string, workload: Omit<Workload, "units">, hasPeer = true) =>
  [100, 10_000, 100_000].map((units) => compared(`${name}-${units}`, { ...workload, units }, {}, hasPeer));

export const scalingCases = [
  ...atEachSize("swarm", swarm),
  ...atEachSize("updated", { shape: "unit", listens: "updates" }),
  ...atEachSize("watch", { shape: "unit", listens: "fields" }),
  ...atEachSize("untyped", { shape: "float64" }),
  ...atEachSize("classes", { shape: "classes" }),
  ...atEachSize("erratic", { shape: "unit", isErratic: true }),
  // The peer allows a class no more than 64 fields.
  ...atEachSize("wide", { shape: "wide" }, false),
  ...atEachSize("no-eval", swarm).map((it) => ({ ...it, ourFlags: ["--disallow-code-generation-from-strings"] })),
  ...[1, 10, 100].map((units) => compared(`lists-${units}`, { shape: "list", units })),
  compared("join-100000", { ...swarm, units: 100_000, kind: "join" }),
  compared("worlds-1000", { shape: "unit", units: 10, clients: 2, kind: "worlds" }),
];
