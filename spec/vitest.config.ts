import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import swc from "unplugin-swc";
import { defineConfig } from "vitest/config";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const { jsc } = JSON.parse(readFileSync(path("../.swcrc"), "utf8"));

export default defineConfig({
  root: path(".."),
  // Without tsconfigFile: false, tsconfig.json would override .swcrc.
  plugins: [swc.vite({ tsconfigFile: false, jsc })],
  oxc: false,
  resolve: {
    alias: [
      { find: /^tickwire$/, replacement: path("../lib/index.ts") },
      { find: /^tickwire\/(\w+)$/, replacement: path("../lib/$1/index.ts") },
    ],
  },
  test: {
    testTimeout: 60_000,
    execArgv: ["--expose-gc"],
    projects: [
      { extends: true, test: { name: "generated", include: ["spec/*.spec.ts", "samples/**/*.spec.ts"] } },
      {
        extends: true,
        test: {
          name: "no-eval",
          include: ["spec/{convergence,field-types,collections,rates,visibility}.spec.ts"],
          setupFiles: ["spec/support/forbid-generated-code.ts"],
        },
      },
    ],
  },
});
