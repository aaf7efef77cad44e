// The code is bundled because V8 folds constants and calls only within a module, and the hot loops
// span several: it is worth a tenth of a tick. tsc writes the types.
import { execSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { build } from "rolldown";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.values(exports).flatMap((it) => it.default?.match(/^\.\/dist\/(.*)\.js$/)[1] ?? []);

/** V8 takes a declared function or class for a variable, and checks it at each call, even an inlined one. */
function bindAsConstants(code) {
  const hoisted = [];
  const rest = this.parse(code).body.flatMap(({ type, kind, id, declarations, start, end }) => {
    const text = code.slice(start, end);
    if (type === "FunctionDeclaration")
      hoisted.push(`const ${id.name} = ${text.replace(/(function\*?) [\w$]+/, "$1")};`);
    else if (kind === "var" && declarations[0].init?.type === "ClassExpression") return text.replace("var", "const");
    else return text;
    return [];
  });
  const imports = rest.filter((text) => text.startsWith("import "));
  return [...imports, ...hoisted, ...rest.filter((text) => !text.startsWith("import ")), ""].join("\n");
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
