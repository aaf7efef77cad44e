import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { run, startFirstServer } from "../support/first-program.js";

const npm = (cwd: string, ...args: string[]) =>
  execFileSync("npm", [...args, "--loglevel=error"], { cwd, encoding: "utf8" });

const sources = {
  tarball: (folder) =>
    join(folder, npm(".", "pack", "--ignore-scripts", "--pack-destination", folder).trim().split("\n").at(-1)!),
  "git URL": () => `git+${pathToFileURL(process.cwd()).href}`,
};
const runtimes = { Node: [process.execPath, "--import", "tsx"], Bun: ["bun"] };

// Bun is not among the project's dependencies. `.ci/run` installs it, and asks for it.
const cases = [["tarball", "Node"], ["git URL", "Node"], ...(process.env.TEST_BUN ? [["tarball", "Bun"]] : [])];

test.for(cases)("installed from a %s, the first program runs under %s", async ([source, runtime]) => {
  const folder = mkdtempSync(join(tmpdir(), "tickwire-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const [, tsconfig] = /```json\n([^]*?)```/.exec(readFileSync("docs/getting-started.md", "utf8"))!;
  writeFileSync(join(folder, "tsconfig.json"), tsconfig);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  npm(folder, "install", "--prefer-offline", "--no-audit", sources[source](folder), "rxjs", "tsx");

  await startFirstServer(folder, runtimes[runtime]);
  const nextLine = run(folder, [...runtimes[runtime], "client.ts"]);
  let line = await nextLine();
  expect(line).toMatch(/^Ada (100|90)$/);
  while (line && line !== "Ada 0") line = await nextLine();
  expect(line).toBe("Ada 0");
});
