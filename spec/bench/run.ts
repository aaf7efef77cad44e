// npm run bench [-- name-or-suite ...] [--runs N] [--chart FILE.svg]
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { bundleForNode } from "../support/bundle.js";
import type { Case, Figures } from "./case.js";
import { suites } from "./cases.js";
import { chartOf } from "./chart.js";
import { median } from "./measure.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { chart: { type: "string" }, runs: { type: "string", default: "3" } },
});
const wanted = positionals.length > 0 ? positionals : ["headline", "features"];
const cases = Object.entries(suites).flatMap(([suite, all]) =>
  all.filter(({ name }) => wanted.includes(suite) || wanted.includes(name)),
);
if (cases.length === 0)
  throw new Error(`Nothing is named ${wanted.join(" or ")}. The suites are ${Object.keys(suites).join(", ")}.`);

// The workers are plain Node processes, which import the built package by its name.
const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const outdir = path("../../.cache/bench");
bundleForNode([path("worker.ts")], outdir);

function runOnce({ name, ourFlags = [] }: Case, side: "ours" | "peer"): Figures {
  const flags = ["--expose-gc", ...(side === "ours" ? ourFlags : [])];
  const output = execFileSync(process.execPath, [...flags, `${outdir}/worker.js`, name, side], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  return JSON.parse(output.trim().split("\n").at(-1)!);
}

const middle = (runs: Figures[]) =>
  Object.fromEntries(Object.keys(runs[0]).map((name) => [name, median(runs.map((it) => it[name]))]));
const short = (value: number) => String(Number(value.toPrecision(3)));

console.log("Times are in ms, and a ratio is the peer's cost over ours.");
const results: Parameters<typeof chartOf>[0] = [];
const misses: string[] = [];
for (const [index, it] of cases.entries()) {
  process.stdout.write(`[${index + 1}/${cases.length}] ${it.name}${it.baseline ? `, beside ${it.baseline}` : ""} `);
  // The sides take turns, so that a noisy spell falls on both.
  const runs = Array.from({ length: Number(values.runs) }, () => {
    process.stdout.write(".");
    return [runOnce(it, "ours"), it.peer && runOnce(it, "peer")];
  });
  const ours = middle(runs.map(([figures]) => figures!));
  const peer = it.peer && middle(runs.map(([, figures]) => figures!));
  console.log();
  for (const [figure, value] of Object.entries(ours)) {
    const target = it.targets?.[figure];
    const ratio = peer?.[figure] && peer[figure] / value;
    const isMissed = target !== undefined && !(ratio! >= target);
    if (isMissed) misses.push(`${it.name} ${figure}`);
    const comparison = ratio ? `peer ${short(peer[figure]).padEnd(9)}${`${short(ratio)}×`.padEnd(8)}` : "";
    console.log(
      `    ${figure.padEnd(8)}${short(value).padEnd(9)}${comparison}${target ? `target ${target}×` : ""}${isMissed ? "  MISSED" : ""}`.trimEnd(),
    );
  }
  results.push({ name: it.name, ours, peer });
}
console.log(misses.length === 0 ? "No target was missed." : `Missed: ${misses.join(", ")}.`);
if (values.chart) writeFileSync(values.chart, chartOf(results));
