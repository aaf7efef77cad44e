import { buildSync } from "esbuild";

/** Makes plain JavaScript that imports the built package by its name, so that no loader is in a measurement. */
export function bundleForNode(entryPoints: string[], outdir: string) {
  buildSync({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    target: "es2022",
    packages: "external",
  });
}
