// npm run soak [-- ticks]: random play with every feature, checked for divergence and for growth.
import { memoryInUse } from "../bench/measure.js";
import { Chaos, FEATURES } from "../support/chaos.js";

const TICKS = Number(process.argv[2] ?? 100_000);
const CHECKS = 20;
const MAX_GROWTH = 1.25;

const chaos = new Chaos(2027, FEATURES, { players: 64, entities: 60, latency: 1 });
const memory: number[] = [];
for (let round = 1; round <= CHECKS; round++) {
  await chaos.run(TICKS / CHECKS);
  const faults = await chaos.check();
  if (faults.length > 0)
    throw new Error(`Diverged by tick ${chaos.game.world.tick}:\n${faults.slice(0, 10).join("\n")}`);
  memory.push(memoryInUse());
  const { tick, peers, scenes } = chaos.game.world;
  const megabytes = (memory.at(-1)! / 1e6).toFixed(1);
  console.log(
    `[${round}/${CHECKS}] tick ${tick}: ${peers.length} clients of ${peers.at(-1)?.id} so far agree, scene ${scenes.current.sequence}, ${megabytes} MB`,
  );
}

const mean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
const growth = mean(memory.slice(-5)) / mean(memory.slice(3, 8));
console.log(`No divergence. Memory at the end is ${growth.toFixed(2)} times that after the warm-up.`);
if (growth > MAX_GROWTH) throw new Error("Memory grew");
