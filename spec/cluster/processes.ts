import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

export const LOOPBACK = "127.0.0.1";

const running = new Set<ChildProcess>();

process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

/** The child ends with this process, however that ends. */
export function own(child: ChildProcess) {
  if (child.pid !== undefined) running.add(child);
  return child.once("exit", () => running.delete(child));
}

/** The last started goes first, so that no server outlives its Redis. */
export async function endAll() {
  for (const child of [...running].reverse()) if (child.kill("SIGKILL")) await once(child, "exit");
}

/** Rejects if the child cannot start, or exits. */
export async function failureOf(child: ChildProcess, name: string): Promise<never> {
  const [code, signal] = await once(child, "exit");
  throw new Error(`${name} exited with ${signal ?? `code ${code}`}`);
}

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, LOOPBACK), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
