// Runs the run.ts of a folder in spec/, as plain JavaScript.
import { spawnSync } from "node:child_process";
import { bundleForNode } from "./bundle.js";

const [folder, ...args] = process.argv.slice(2);
bundleForNode([`spec/${folder}/run.ts`], `.cache/${folder}`);
process.exitCode =
  spawnSync(process.execPath, ["--expose-gc", `.cache/${folder}/run.js`, ...args], { stdio: "inherit" }).status ?? 1;
