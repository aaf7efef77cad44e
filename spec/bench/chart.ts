import type { Figures } from "./case.js";

const SERIES = { server: "#2563eb", client: "#0d9488", bytes: "#d97706" };
const [WIDTH, LEFT, TOP, ROW, BAR] = [760, 130, 52, 40, 10];
const GRID = [0.5, 1, 2, 5, 10, 20, 50, 100];

const xOf = (ratio: number) => Math.round(LEFT + 20 + Math.log2(ratio / GRID[0]) * 70);
const text = (x, y, content, anchor = "start") => `<text x="${x}" y="${y}" text-anchor="${anchor}">${content}</text>`;

/** An SVG of each ratio, as a bar from 1 on a logarithmic scale. */
export function chartOf(results: { name: string; ours: Figures; peer?: Figures }[]) {
  const compared = results.filter(({ peer }) => peer?.server);
  const height = TOP + compared.length * ROW;
  const legend = Object.entries(SERIES).map(
    ([name, color], at) =>
      `<rect x="${10 + at * 70}" y="10" width="10" height="10" fill="${color}"/>${text(24 + at * 70, 19, name)}`,
  );
  const grid = GRID.map(
    (ratio) =>
      `<path d="M${xOf(ratio)} ${TOP - 6}V${height}" stroke="${ratio === 1 ? "#333" : "#ddd"}"/>${text(xOf(ratio), TOP - 10, `${ratio}×`, "middle")}`,
  );
  const bars = compared.flatMap(({ name, ours, peer }, row) => [
    text(LEFT - 10, TOP + row * ROW + 20, name, "end"),
    ...Object.entries(SERIES).map(([figure, color], at) => {
      const ratio = peer![figure] / ours[figure];
      const [from, to] = [xOf(1), xOf(ratio)].sort((a, b) => a - b);
      const y = TOP + row * ROW + at * (BAR + 1);
      return `<rect x="${from}" y="${y}" width="${to - from}" height="${BAR}" fill="${color}"/>${text(to + 4, y + 9, ratio.toPrecision(2))}`;
    }),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="11">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    text(WIDTH - 10, 19, "Colyseus's cost over tickwire's: further right is better", "end"),
    ...legend,
    ...grid,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
