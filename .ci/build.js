// The code is bundled because V8 folds constants and calls only within a module, and the hot loops
// span several: it is worth a tenth of a tick. tsc writes the types.
import { execSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { build } from "rolldown";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.values(exports).flatMap((it) => it.default?.match(/^\.\/dist\/(.*)\.js$/)[1] ?? []);

rmSync("dist", { recursive: true, force: true });
execSync("tsc", { stdio: "inherit" });
await build({
  input: Object.fromEntries([...entries, "transport/global-websocket"].map((name) => [name, `lib/${name}.ts`])),
  external: (id) => /^(#|node:|@?[a-z])/.test(id) && !id.startsWith("lib/"),
  optimization: { inlineConst: { mode: "all", pass: 2 } },
  platform: "neutral",
  output: { dir: "dist", chunkFileNames: "shared/[name].js", minifyInternalExports: false, comments: { jsdoc: false } },
});
