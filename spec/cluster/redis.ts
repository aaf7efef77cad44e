import { spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { failureOf, freePort, LOOPBACK, own } from "./processes.js";

/** Starts a Redis that writes nothing to disk, and returns its port. */
export async function startRedis() {
  const port = await freePort();
  const settings = ["--bind", LOOPBACK, "--port", `${port}`, "--save", "", "--appendonly", "no"];
  const redis = own(spawn("redis-server", settings, { cwd: tmpdir(), stdio: ["ignore", "pipe", "inherit"] }));
  const log: string[] = [];
  const ready = new Promise<void>((resolve) =>
    createInterface(redis.stdout!).on("line", (line) => {
      log.push(line);
      if (/ready to accept connections/i.test(line)) resolve();
    }),
  );
  try {
    await Promise.race([ready, failureOf(redis, "redis-server")]);
  } catch (error: any) {
    throw new Error(
      error.code === "ENOENT"
        ? "redis-server is not on PATH. Install Redis: on Debian or Ubuntu, apt-get install redis-server."
        : [error.message, ...log].join("\n"),
    );
  }
  return port;
}
