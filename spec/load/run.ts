// npm run load [-- tickwire|colyseus] [--clients 500,1000] [--radius N] [--ticks N] [--decoding N] [--json FILE]
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { bundleForNode } from "../support/bundle.js";
import type { ClientCommands } from "./client-process.js";
import { BUDGET_MS, TICK_RATE, UNIT_COUNT } from "./game.js";
import { remote } from "./remote.js";
import type { ServerCommands } from "./server-process.js";
import { runStep, type Step } from "./step.js";
import type { SystemName } from "./system.js";

const TARGET = 1000;
const LADDERS: Record<SystemName, number[]> = {
  tickwire: [500, TARGET, 1250, 1500, 2000, 2500, 3000],
  colyseus: [50, 100, 125, 150, 200, 250, 300, 400, 500, 750, TARGET],
};
/** One miss may be noise. */
const MISSES_TO_STOP = 2;
const DEADLINE_MINUTES = 8;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    clients: { type: "string" },
    radius: { type: "string", default: "30" },
    ticks: { type: "string", default: "200" },
    decoding: { type: "string", default: "50" },
    json: { type: "string" },
  },
});

function wholeNumber(option: string, text: string) {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= UNIT_COUNT) return Number(text);
  throw new Error(`--${option} must be a whole number from 1 to ${UNIT_COUNT}, not "${text}"`);
}

const [radius, ticks, decoding] = (["radius", "ticks", "decoding"] as const).map((it) => wholeNumber(it, values[it]));
const counts = values.clients?.split(",").map((text) => wholeNumber("clients", text));
const names = (positionals.length > 0 ? positionals : Object.keys(LADDERS)) as SystemName[];
for (const name of names) if (!Object.hasOwn(LADDERS, name)) throw new Error(`Name tickwire or colyseus, not ${name}`);

// The children are plain Node processes, which import the built package by its name.
const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const outdir = path("../../.cache/load");
bundleForNode([path("server-process.ts"), path("client-process.ts")], outdir);

const percent = (share: number) => `${Math.round(100 * share)}%`;
const COLUMNS: Record<string, (step: Step) => string | number> = {
  clients: (step) => step.count,
  "median ms": (step) => step.median.toFixed(1),
  "p99 ms": (step) => step.p99.toFixed(1),
  "worst ms": (step) => step.worst.toFixed(1),
  "ticks/s": (step) => step.rate.toFixed(1),
  "server busy": (step) => percent(step.serverBusy),
  "clients busy": (step) => percent(step.clientsBusy),
  "others busy": (step) => percent(step.othersBusy),
  "B/frame": (step) => Math.round(step.frameBytes),
  "in view": (step) => step.unitsInView?.toFixed(0) ?? "-",
  checked: (step) => step.checked,
};

async function climb(name: SystemName) {
  const server = remote<ServerCommands>(`${outdir}/server-process.js`);
  const clients = remote<ClientCommands>(`${outdir}/client-process.js`);
  const steps: Step[] = [];
  console.log(`\n${name}\n${Object.keys(COLUMNS).join("  ")}`);
  try {
    const rig = { name, server, clients, port: await server.call("serve", name, radius), radius, ticks, decoding };
    let misses = 0;
    for (const count of counts?.toSorted((a, b) => a - b) ?? LADDERS[name]) {
      const step = await runStep(rig, count);
      steps.push(step);
      const cells = Object.entries(COLUMNS).map(([title, cell]) => `${cell(step)}`.padStart(title.length));
      console.log([...cells, step.shortfalls.join(", ") || "holds"].join("  "));
      misses = step.shortfalls.length > 0 ? misses + 1 : 0;
      if (misses === MISSES_TO_STOP) break;
    }
  } finally {
    await clients.end();
    await server.end();
  }
  return { name, steps, held: steps.findLast(({ shortfalls }) => shortfalls.length === 0)?.count ?? 0 };
}

// The children end when this process does.
setTimeout(() => {
  console.error(`Stopped after ${DEADLINE_MINUTES} minutes: ask for fewer clients or ticks.`);
  process.exit(1);
}, DEADLINE_MINUTES * 60_000).unref();

console.log(`${UNIT_COUNT} moving units at ${TICK_RATE} Hz. Each client follows one, and sees a radius of ${radius}.
Every client is a Replica or an SDK room, on its own WebSocket, in a second process. The first ${decoding} decode
every frame and are checked against the game; the others drop their frames undecoded.
A tick runs from moving the units to the last socket write, less the search for Colyseus's views.
A system holds a count if, over ${ticks} ticks, the 99th percentile is within ${BUDGET_MS} ms, the rate is kept,
and every client gets every frame.`);

const results: Awaited<ReturnType<typeof climb>>[] = [];
for (const name of names) results.push(await climb(name));
console.log();
for (const { name, steps, held } of results) {
  const next = steps.find(({ count }) => count > held);
  console.log(`${name} holds ${held} clients${next ? `, and not ${next.count}` : ", the most that was tried"}.`);
}
if (values.json) writeFileSync(values.json, JSON.stringify({ radius, ticks, decoding, results }, undefined, 2));
if (!counts && results.some(({ name, held }) => name === "tickwire" && held < TARGET)) {
  console.error(`Missed: tickwire must hold ${TARGET} clients.`);
  process.exitCode = 1;
}
