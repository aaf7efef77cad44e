// Runs a TypeScript script from spec/ as plain JavaScript, against the built package, so that no
// loader is in its measurements or its worker threads.
import { spawnSync } from "node:child_process";
import { buildSync } from "esbuild";

const [script, ...args] = process.argv.slice(2);
const outdir = `.cache/${script.split("/").at(-2)}`;
buildSync({
  entryPoints: { run: script },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  packages: "external",
});
process.exitCode =
  spawnSync(process.execPath, ["--expose-gc", `${outdir}/run.js`, ...args], { stdio: "inherit" }).status ?? 1;
