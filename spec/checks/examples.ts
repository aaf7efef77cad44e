import { readFileSync } from "node:fs";

/** A page's code blocks. One whose first line is a comment with a file's name has that name. */
export function examplesOf(page: string) {
  const blocks = readFileSync(page, "utf8").matchAll(/^```(tsx?|js)\n([^]*?)^```/gm);
  return Array.from(blocks, ([, extension, code], index) => ({
    name: /^\/\/ ([\w-]+\.[tj]sx?)\b/.exec(code)?.[1] ?? `example-${index + 1}.${extension}`,
    code,
  }));
}
