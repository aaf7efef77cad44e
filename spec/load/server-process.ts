import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { BUDGET_MS, fieldsOf, Game } from "./game.js";
import { answer } from "./remote.js";
import { loadSystem, type SystemName, type SystemServer } from "./system.js";

const game = new Game();
let server: SystemServer;
let isRunning = false;
let running: Promise<unknown>;

/** Ticks on a fixed schedule, and returns each tick's milliseconds. Sockets are read between ticks. */
async function tickWhile(goesOn: (ticks: number) => boolean) {
  const start = performance.now();
  const times: number[] = [];
  while (goesOn(times.length)) {
    const before = performance.now();
    const free = server.tick();
    const after = performance.now();
    times.push(after - before - free);
    await sleep(Math.max(1, start + times.length * BUDGET_MS - after));
  }
  return times;
}

const commands = {
  cpuUsage: () => process.cpuUsage(),
  async serve(name: SystemName, radius: number) {
    server = await (await loadSystem(name)).serve(game, radius);
    return server.port;
  },
  run() {
    isRunning = true;
    running = tickWhile(() => isRunning);
  },
  async pause() {
    isRunning = false;
    await running;
  },
  async measure(ticks: number) {
    const before = performance.eventLoopUtilization();
    const times = await tickWhile((done) => done < ticks);
    const { idle, active, utilization } = performance.eventLoopUtilization(before);
    return { times, rate: (1000 * ticks) / (idle + active), utilization, connected: server.connectedCount() };
  },
  units: () => game.units.map(fieldsOf),
};

export type ServerCommands = typeof commands;
answer(commands);
