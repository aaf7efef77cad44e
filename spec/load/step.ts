import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { ClientCommands } from "./client-process.js";
import { BUDGET_MS, TICK_RATE } from "./game.js";
import type { remote } from "./remote.js";
import type { ServerCommands } from "./server-process.js";
import type { SystemName } from "./system.js";

const WARM_UP_MS = 2000;
/** How soon after the last tick every client must have had every frame. */
const DELIVERY_MS = 250;
const LEAST_RATE = 0.98 * TICK_RATE;

export interface Rig {
  name: SystemName;
  server: ReturnType<typeof remote<ServerCommands>>;
  clients: ReturnType<typeof remote<ClientCommands>>;
  port: number;
  radius: number;
  ticks: number;
  decoding: number;
}

const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

/** Milliseconds of processor time that other programs have had, which tells a noisy step from a slow one. */
async function othersMs({ server, clients }: Rig) {
  const ours = [await server.call("cpuUsage"), await clients.call("cpuUsage")];
  const all = cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0);
  return ours.reduce((rest, { user, system }) => rest - (user + system) / 1000, all);
}

/** Measures one number of clients. With no `shortfalls`, the system holds them. A wrong mirror throws. */
export async function runStep(rig: Rig, count: number) {
  const { name, server, clients, port, radius, ticks, decoding } = rig;
  await server.call("run");
  await clients.call("growTo", count, name, port, decoding);
  await sleep(WARM_UP_MS);
  await server.call("pause");
  await clients.call("drain");
  await clients.call("resetCounts");

  const [start, othersAtStart] = [performance.now(), await othersMs(rig)];
  const { times, rate, utilization, connected } = await server.call("measure", ticks);
  await sleep(DELIVERY_MS);
  const received = await clients.call("counts");
  const othersBusy = Math.max(0, (await othersMs(rig)) - othersAtStart) / (performance.now() - start);
  const p99 = percentile(times, 0.99);
  const shortfalls = [
    p99 > BUDGET_MS && "over budget",
    rate < LEAST_RATE && "too few ticks",
    connected < count && `${count - connected} dropped`,
    received.fewestFrames < ticks && `a client had ${received.fewestFrames} of ${ticks} frames`,
  ].filter((shortfall) => shortfall !== false);

  // A client that was held back or dropped is rightly out of date, and its step has failed already.
  await clients.call("drain");
  const isComplete = (await clients.call("counts")).fewestFrames >= ticks;
  const check = isComplete ? await clients.call("check", await server.call("units"), radius) : undefined;
  if (check?.differences.length)
    throw new Error(
      `The run is void: ${name} differs ${check.differences.length} times, as in ${check.differences[0]}`,
    );

  return {
    count,
    median: percentile(times, 0.5),
    p99,
    worst: percentile(times, 1),
    rate,
    serverBusy: utilization,
    clientsBusy: received.utilization,
    othersBusy,
    frameBytes: received.bytes / count / ticks,
    unitsInView: check?.unitsInView,
    checked: check?.checked ?? 0,
    shortfalls,
  };
}

export type Step = Awaited<ReturnType<typeof runStep>>;
