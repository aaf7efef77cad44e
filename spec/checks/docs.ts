// Type-checks every ts, tsx and js block of the manual against the built package, and follows its links.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { examplesOf } from "./examples.js";

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  "CHANGELOG.md",
  ...readdirSync("docs").map((name) => `docs/${name}`),
].filter((it) => it.endsWith(".md"));
const root = ".cache/docs";
rmSync(root, { recursive: true, force: true });

const anchorsOf = (page: string) =>
  Array.from(readFileSync(page, "utf8").matchAll(/^#+ (.*)$/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const broken: string[] = [];
let count = 0;
for (const page of pages) {
  const folder = join(root, basename(page, ".md"));
  mkdirSync(folder, { recursive: true });
  for (const { name, code } of examplesOf(page)) {
    writeFileSync(join(folder, name), `${code}\nexport {};\n`);
    count++;
  }
  for (const [, path, anchor] of readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)) {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)))
      broken.push(`${page}: ${path}#${anchor ?? ""}`);
  }
}

const compilerOptions = {
  target: "ES2022",
  module: "ESNext",
  moduleResolution: "Bundler",
  jsx: "react-jsx",
  types: ["node"],
  strict: true,
  checkJs: true,
  skipLibCheck: true,
  noEmit: true,
};
writeFileSync(join(root, "tsconfig.json"), JSON.stringify({ compilerOptions }));
for (const dialect of ["false", "true"])
  execFileSync("npx", ["tsc", "-p", root, "--experimentalDecorators", dialect], { stdio: "inherit" });
if (broken.length > 0) throw new Error(`Broken links:\n${broken.join("\n")}`);
console.log(
  `${count} examples compile in both decorator dialects, and every link of ${pages.length} pages leads somewhere.`,
);
