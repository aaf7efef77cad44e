// npm run fuzz [-- scale]. The cases run in a worker with a capped heap, which is stopped if it hangs.
import { isMainThread, parentPort, Worker } from "node:worker_threads";

const CASES = { "frames and welcomes": 500_000, "client messages and hellos": 480_000, recordings: 20_000 };
const BATCH = 500;
const MAX_HEAP_MB = 256;
const MAX_BUFFER_BYTES = 256 << 20;
const MAX_BATCH_MS = 30_000;

if (isMainThread) {
  const worker = new Worker(new URL(import.meta.url), {
    argv: process.argv.slice(2),
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  const watchdog = setTimeout(() => {
    throw new Error(`${BATCH} cases took more than ${MAX_BATCH_MS / 1000} s`);
  }, MAX_BATCH_MS);
  worker.on("message", (line) => (watchdog.refresh(), line && console.log(line)));
  worker.on("exit", () => clearTimeout(watchdog));
} else {
  const { fuzz } = await import("./targets.js");
  let total = 0;
  for (const [name, fullCount] of Object.entries(CASES)) {
    const count = Math.ceil((fullCount * Number(process.argv[2] ?? 1)) / BATCH) * BATCH;
    let refused = 0;
    for (let done = BATCH; done <= count; done += BATCH) {
      refused += fuzz(name, done - BATCH, BATCH);
      await new Promise((resolve) => setImmediate(resolve));
      if (process.memoryUsage().arrayBuffers > MAX_BUFFER_BYTES)
        throw new Error(`${name}: too much was allocated before seed ${done}`);
      parentPort!.postMessage(
        (done % 50_000 === 0 || done === count) && `${name}: ${done} of ${count} cases, ${refused} refused`,
      );
    }
    total += count;
  }
  parentPort!.postMessage(
    `${total} cases, with no crash, hang, oversized allocation, pollution or partly applied frame.`,
  );
}
