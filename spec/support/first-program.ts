import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { examplesOf } from "../checks/examples.js";

const DOCUMENTED_PORT = "2567";

/** Saves the named files of docs/getting-started.md as they stand, but for the port. */
export function writeFirstProgram(folder: string, port: string | number) {
  mkdirSync(folder, { recursive: true });
  for (const { name, code } of examplesOf("docs/getting-started.md"))
    writeFileSync(join(folder, name), code.replaceAll(DOCUMENTED_PORT, String(port)));
}

/** Runs a program until the test ends, and gives a way to read what it prints. */
export function run(folder: string, [command, ...args]: string[]) {
  const child = spawn(command, args, {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, NO_COLOR: "1" },
  });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async () => (await lines.next()).value as string | undefined;
}

/** Starts the first program's server on a free port, and points its client there. */
export async function startFirstServer(folder: string, runtime: string[]) {
  writeFirstProgram(folder, 0);
  const nextLine = run(folder, [...runtime, "server.ts"]);
  const port = /^Listening on (\d+)$/.exec((await nextLine()) ?? "")?.[1];
  if (!port) throw new Error("The first program's server did not start");
  writeFirstProgram(folder, port);
  return port;
}
