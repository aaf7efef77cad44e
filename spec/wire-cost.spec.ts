import { readFileSync, writeFileSync } from "node:fs";
import { decorate, Entity, Networked, Synchronized, t } from "tickwire";
import { expect, test } from "vitest";
import { framesOf, withClient } from "./support/setup.js";

const range = (length) => Array.from({ length }, (_, index) => index);
const turn = (half) => ({ x: 0, y: Math.sin(half), z: 0, w: Math.cos(half) });

// The type, its precision, an example change in words, and the values before and after.
const ROWS: [string, any, string, string, unknown, unknown][] = [
  ["t.bool()", t.bool(), "Exact", "`false` to `true`", false, true],
  ["t.enum([…4])", t.enum(["n", "e", "s", "w"]), "Exact", "One to another", "n", "s"],
  ["t.int(0, 100)", t.int(0, 100), "Exact", "100 to 90", 100, 90],
  ["t.uint8()", t.uint8(), "Exact", "30 to 29", 30, 29],
  ["t.int32()", t.int32(), "Exact", "1,000 to 1,005", 1000, 1005],
  ["t.uint32()", t.uint32(), "Exact", "10⁹ to 10⁹ + 1", 1e9, 1e9 + 1],
  ["t.counter()", t.counter(), "Exact, 0 to 2⁵³ − 1", "1,000 to 1,001", 1000, 1001],
  ["t.int64()", t.int64(), "Exact, a `bigint`", "1,000 to 1,001", 1000n, 1001n],
  ["t.float(0, 600, 0.01)", t.float(0, 600, 0.01), "± half a step", "300.1 to 300.2", 300.1, 300.2],
  ["t.angle(8)", t.angle(8), "± 0.7°, in [0, 2π)", "1 to 1.05", 1, 1.05],
  ["t.float32()", t.float32(), "7 digits", "300.1 to 300.2", 300.1, 300.2],
  ["t.float64()", t.float64(), "Exact", "300.1 to 300.2", 300.1, 300.2],
  ["t.string()", t.string(), "Exact", '"Ada" to "Grace"', "Ada", "Grace"],
  ["t.vec2()", t.vec2(), "As its components", "Each by 0.1", { x: 300.1, y: 20.1 }, { x: 300.2, y: 20.2 }],
  [
    "t.vec3(t.float(0, 600, 0.01))",
    t.vec3(t.float(0, 600, 0.01)),
    "As its components",
    "Each by 0.1",
    { x: 1, y: 2, z: 3 },
    { x: 1.1, y: 2.1, z: 3.1 },
  ],
  ["t.quat()", t.quat(), "7 digits", "3° about y", turn(0.5), turn(0.526)],
  ["t.quat(10)", t.quat(10), "Within 0.3°", "3° about y", turn(0.5), turn(0.526)],
  ["t.quat(16)", t.quat(16), "Within 0.005°", "3° about y", turn(0.5), turn(0.526)],
  ["t.optional(t.uint8())", t.optional(t.uint8()), "As its value", "30 to `undefined`", 30, undefined],
  ["t.ref(() => Class)", t.ref(() => Entity), "Exact", "None to an entity", undefined, "itself"],
  ["t.array(t.uint16())", t.array(t.uint16()), "As its items", "A push onto 1,000", range(1000), range(1001)],
  [
    "t.set(t.uint16())",
    t.set(t.uint16()),
    "Exact",
    "A removal from 1,000",
    new Set(range(1000)),
    new Set(range(1000).toSpliced(500, 1)),
  ],
  [
    "t.map(t.uint16(), t.uint8())",
    t.map(t.uint16(), t.uint8()),
    "As its items",
    "One value of 1,000",
    new Map(range(1000).map((key) => [key, 9])),
    new Map(range(1000).map((key) => [key, key === 500 ? 8 : 9])),
  ],
  [
    "t.typedArray(Uint8Array)",
    t.typedArray(Uint8Array),
    "Exact",
    "One tile of 4,096",
    new Uint8Array(4096),
    new Uint8Array(4096).with(2000, 3),
  ],
];

/** The bits for each of 64 entities, beyond those of a class with no fields. */
async function bitsOf(type, before, after) {
  class Holder extends Entity {
    value = structuredClone(before);
  }
  // A restricted class is never given a tuned coding, so 64 cost 64 times what one does.
  decorate(Holder, type ? { value: Networked(type) } : {}, Synchronized({ to: "owner" }));
  const { game, world, client, peer } = await withClient({ types: { Holder } });
  const frames = framesOf(client);
  const holders = range(64).map(() => world.spawn(Holder, {}, { owner: peer }));
  game.step();
  for (const holder of holders) holder.value = after === "itself" ? holder : structuredClone(after);
  game.step();
  return frames.values.map(({ length }) => (length * 8) / 64);
}

test("the table in docs/field-types.md is what the wire costs (UPDATE_DOCS=1 rewrites it)", async () => {
  const [emptySpawn] = await bitsOf(undefined, 0, 0);
  // The name of a record's first word, and its end.
  const recordOverhead = 2;
  const rows: string[][] = [];
  for (const [name, type, precision, example, before, after] of ROWS) {
    const [spawn, change] = await bitsOf(type, before, after);
    const bits = [spawn - emptySpawn, change - recordOverhead].map((it) => Math.round(it).toLocaleString("en"));
    rows.push([`\`${name}\``, `${type.words}`, precision, example, ...bits]);
  }
  const page = new URL("../docs/field-types.md", import.meta.url);
  const table = /(?<=\| Change +\|\n\|[-| ]+\n)(\|.*\n)+/;
  if (process.env.UPDATE_DOCS)
    writeFileSync(
      page,
      readFileSync(page, "utf8").replace(table, rows.map((row) => `| ${row.join(" | ")} |\n`).join("")),
    );
  const lines = table.exec(readFileSync(page, "utf8"))![0].trim().split("\n");
  expect(
    lines.map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    ),
  ).toEqual(rows);
});
