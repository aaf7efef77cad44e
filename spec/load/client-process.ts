import { setTimeout as sleep } from "node:timers/promises";
import { differences } from "./compare.js";
import type { UnitFields } from "./game.js";
import { answer } from "./remote.js";
import { loadSystem, type SystemClient, type SystemName } from "./system.js";

const JOINS_AT_ONCE = 25;
const QUIET_MS = 200;
const NAP_MS = 5;

const clients: SystemClient[] = [];
let countedSince = 0;
let nappedMs = 0;

// A process that waits on its sockets is woken by each write, at the writer's expense. No server pays
// that for clients on other machines, so this process naps, and reads what came meanwhile.
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
(function nap() {
  const start = performance.now();
  Atomics.wait(neverSignalled, 0, 0, NAP_MS);
  nappedMs += performance.now() - start;
  setImmediate(nap);
})();

const sum = (of: (client: SystemClient) => number) => clients.reduce((total, client) => total + of(client), 0);

const commands = {
  cpuUsage: () => process.cpuUsage(),
  async growTo(count: number, name: SystemName, port: number, decoding: number) {
    const system = await loadSystem(name);
    let next = clients.length;
    const joinInTurn = async () => {
      for (let index = next++; index < count; index = next++)
        clients[index] = await system.join(port, index, index < decoding);
    };
    await Promise.all(Array.from({ length: JOINS_AT_ONCE }, joinInTurn));
  },
  /** Waits until all that a paused server sent has arrived. */
  async drain() {
    for (let frames = -1; frames !== (frames = sum((client) => client.frames));) await sleep(QUIET_MS);
  },
  resetCounts() {
    for (const client of clients) client.frames = client.bytes = 0;
    countedSince = performance.now();
    nappedMs = 0;
  },
  counts: () => ({
    fewestFrames: Math.min(...clients.map(({ frames }) => frames)),
    bytes: sum(({ bytes }) => bytes),
    utilization: 1 - nappedMs / (performance.now() - countedSince),
  }),
  check(units: UnitFields[], radius: number) {
    const mirrors = clients.flatMap(({ mirror }, index) => (mirror ? [{ copies: mirror(), index }] : []));
    return {
      checked: mirrors.length,
      unitsInView: mirrors.reduce((total, { copies }) => total + copies.length, 0) / mirrors.length,
      differences: mirrors.flatMap(({ copies, index }) => differences(copies, units, index, radius)),
    };
  },
};

export type ClientCommands = typeof commands;
answer(commands);
