import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { transformSync as swcTransform } from "@swc/core";
import { transformSync as esbuildTransform } from "esbuild";
import { describe, expect, test } from "vitest";

const FIXTURE = "spec/fixtures/compiled.ts";
const OUT = ".cache/compilers";
const source = readFileSync(FIXTURE, "utf8");
mkdirSync(OUT, { recursive: true });

function tsc(file: string, options: object) {
  const compilerOptions = {
    target: "ES2022",
    module: "NodeNext",
    strict: true,
    skipLibCheck: true,
    types: ["node"],
    rootDir: "../../spec/fixtures",
    outDir: "tsc",
    ...options,
  };
  writeFileSync(`${OUT}/tsconfig.json`, JSON.stringify({ compilerOptions, files: [`../../${file}`] }));
  const { status, stdout } = spawnSync("npx", ["tsc", "-p", OUT], { encoding: "utf8" });
  return status === 0 ? "compiled" : stdout;
}

const compilers = {
  tsc(experimentalDecorators, useDefineForClassFields) {
    const options = { experimentalDecorators, emitDecoratorMetadata: experimentalDecorators, useDefineForClassFields };
    expect(tsc(FIXTURE, options)).toBe("compiled");
    return readFileSync(`${OUT}/tsc/compiled.js`, "utf8");
  },
  swc(isLegacy, useDefineForClassFields) {
    const dialect = isLegacy
      ? { legacyDecorator: true, decoratorMetadata: true }
      : { decoratorVersion: "2022-03" as const };
    const parser = { syntax: "typescript", decorators: true } as const;
    return swcTransform(source, {
      swcrc: false,
      jsc: { target: "es2022", parser, transform: { ...dialect, useDefineForClassFields } },
    }).code;
  },
  esbuild(experimentalDecorators, useDefineForClassFields) {
    const tsconfigRaw = { compilerOptions: { experimentalDecorators, useDefineForClassFields } };
    return esbuildTransform(source, { loader: "ts", target: "es2022", tsconfigRaw }).code;
  },
};

const hashes = new Set<string>();

describe.for(["legacy", "standard"])("with %s decorators", (dialect) => {
  const isLegacy = dialect === "legacy";
  const builds = Object.keys(compilers).flatMap((name) => [true, false].map((defines) => [name, defines] as const));

  test.for(builds)("%s, with useDefineForClassFields %s, gives the same program, minified too", ([name, defines]) => {
    const code = compilers[name](isLegacy, defines);
    for (const program of [code, esbuildTransform(code, { minify: true, format: "esm" }).code]) {
      writeFileSync(`${OUT}/program.js`, program);
      const { layouts, values } = JSON.parse(
        execFileSync(process.execPath, [`${OUT}/program.js`], { encoding: "utf8" }),
      );
      expect(layouts.map(({ fields }) => fields.map((it) => it.name).join(" "))).toEqual([
        "x y name health alive aim title cover doubled",
        "x y weight",
      ]);
      expect(values).toEqual(["Ada", 1.5, 70, 140, true, "Dr", 100, "Crate"]);
      expect(hashes.add(layouts.map(({ hash }) => hash).join()).size).toBe(1);
    }
  });

  test("a member that does not match its type fails to compile", () => {
    expect(tsc("spec/fixtures/mistyped.ts", { experimentalDecorators: isLegacy, noEmit: true })).toBe("compiled");
  });
});
