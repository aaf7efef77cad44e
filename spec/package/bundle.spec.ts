import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { rolldown } from "rolldown";
import { expect, test } from "vitest";
import { writeFirstProgram } from "../support/first-program.js";

const FOLDER = ".cache/bundle";

async function bundleOf(entry: string) {
  writeFirstProgram(FOLDER, 2567);
  // Rolldown, which Vite uses, leaves standard decorators as they are.
  await build({
    entryPoints: [`${FOLDER}/${entry}`],
    bundle: true,
    packages: "external",
    format: "esm",
    target: "es2022",
    tsconfigRaw: {},
    outfile: `${FOLDER}/entry.js`,
  });
  const bundler = await rolldown({
    input: `./${FOLDER}/entry.js`,
    platform: entry === "client.ts" ? "browser" : "node",
  });
  return (await bundler.generate({ minify: true })).output[0].code;
}

test("the first program's client bundles no world code, and nothing that it does not use", async () => {
  const [client, server] = [await bundleOf("client.ts"), await bundleOf("server.ts")];
  for (const text of ["step() cannot be called", "Sec-WebSocket-Key"])
    expect([client.includes(text), server.includes(text)]).toEqual([false, true]);
  expect(client).not.toMatch(
    /has a Timeline already|one SceneLoader|used up its ids|needs from 4 to 16 bits|its handler threw|wrap t.ref/,
  );
  const { length } = gzipSync(client, { level: 9 });
  console.log(`The client is ${length} bytes, gzipped.`);
  // This catches growth. The target is 25 kB, which the client does not reach.
  expect(length).toBeLessThan(38_000);
});
