// The code is bundled because V8 folds constants and calls only within a module, and the hot loops
// span several: it is worth a tenth of a tick. tsc writes the types.
import { execSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { build } from "rolldown";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.values(exports).flatMap((it) => it.default?.match(/^\.\/dist\/(.*)\.js$/)[1] ?? []);

/**
 * V8 takes a declared function or class for a variable, and checks it at each call, even an inlined one,
 * so they become constants. Scratch objects are marked, so that a game's bundler drops the unused ones.
 */
function bindAsConstants(code) {
  const [imports, functions, others] = [[], [], []];
  for (const { type, id, declarations, start, end } of this.parse(code).body) {
    const text = code.slice(start, end);
    const value = declarations?.[0].init?.type;
    if (type === "ImportDeclaration") imports.push(text);
    else if (type === "FunctionDeclaration")
      functions.push(`const ${id.name} = ${text.replace(` ${id.name}(`, " (")};`);
    else if (value === "ClassExpression") others.push(text.replace(/^var/, "const"));
    else others.push(value === "NewExpression" ? text.replace("= new", "= /* @__PURE__ */ new") : text);
  }
  return [...imports, ...functions, ...others, ""].join("\n");
}

rmSync("dist", { recursive: true, force: true });
execSync("tsc", { stdio: "inherit" });
await build({
  input: Object.fromEntries(
    [...entries, "schema/types/index", "transport/global-websocket"].map((name) => [name, `lib/${name}.ts`]),
  ),
  external: (id) => /^(#|node:|@?[a-z])/.test(id) && !id.startsWith("lib/"),
  plugins: [
    {
      name: "keep-the-public-entries",
      // A real `export * as t` lets a game's bundler leave out the types that the game does not use.
      resolveId: (id, importer) =>
        (id === "./schema/types/index.js" || id === "../index.js") && importer ? { id, external: true } : null,
    },
    { name: "bind-functions-as-constants", renderChunk: bindAsConstants },
  ],
  makeAbsoluteExternalsRelative: false,
  optimization: { inlineConst: { mode: "all", pass: 2 } },
  platform: "neutral",
  output: {
    dir: "dist",
    chunkFileNames: "[name].js",
    codeSplitting: {
      groups: [
        { name: "core", test: /lib.(schema|state|protocol|world|replica|transport).(?!.*(index|global-websocket))/ },
      ],
    },
    minifyInternalExports: false,
    comments: { jsdoc: false },
  },
});
