import type { Table } from "../../state/table.js";
import { type Figure, rateOf } from "../history.js";
import type { Source } from "../source.js";
import { formatByteRate } from "../text/units.js";
import { Chart } from "../widgets/chart.js";
import { element, select } from "../widgets/dom.js";
import { Grid } from "../widgets/grid.js";
import type { View } from "./view.js";

const COLOR_COUNT = 8;
const GREY = "color-rest";

/** A class, or one of a class's fields. */
interface Share {
  readonly name: string;
  readonly bytes: Figure;
  readonly table?: Table;
}

interface Row extends Share {
  readonly tone: string;
  readonly mean: number;
}

/** Bytes a second by class, or by the fields of one class. */
export function bandwidthView({ side, replica, history }: Source): View {
  const { tables } = side.store;
  const scope = select("Split", ["By class", ...tables.map(({ type }) => `Fields of ${type.key}`)], refresh);
  const chart = new Chart(replica ? "Received" : "Sent to all peers", formatByteRate);
  const grid = new Grid<Row>(
    [
      { title: "", className: "swatch", content: ({ tone }) => ({ text: "", tone }) },
      { title: "Name", className: "rest", content: ({ name }) => name },
      { title: "Now", className: "number", content: ({ bytes }) => formatByteRate(rateOf(history.last(), bytes)) },
      { title: "Mean", className: "number", content: ({ mean }) => formatByteRate(mean) },
    ],
    {
      empty: "No fields",
      onPick({ table }) {
        scope.selectedIndex = table ? table.type.index + 1 : 0;
        refresh();
      },
    },
  );

  function refresh(): void {
    const table = tables[scope.selectedIndex - 1];
    const shares = table ? fieldShares(table) : classShares(tables);
    const measured = shares.map((share) => ({ ...share, mean: rateOf(history.samples, share.bytes) }));
    const largest = measured.toSorted((a, b) => b.mean - a.mean).slice(0, COLOR_COUNT);
    // Colours go in the order of declaration, so that two shares that trade places keep theirs.
    const colored = measured.filter((share) => largest.includes(share));
    const rows = measured.map((it) => ({ ...it, tone: colored.includes(it) ? `color-${colored.indexOf(it)}` : GREY }));
    const layers = [...new Set(rows.map(({ tone }) => tone))].sort().map((tone) => {
      const bytes = sumOf(rows.filter((row) => row.tone === tone));
      return { tone, figure: ((sample) => bytes(sample) / sample.seconds) satisfies Figure };
    });
    chart.show(history.samples, layers, formatByteRate(rateOf(history.last(), sumOf(shares))));
    grid.show(rows.sort((a, b) => b.mean - a.mean));
  }

  const note = element("span", "rest faint", "Classes are exact, and fields an estimate");
  return { element: element("div", "view", element("div", "bar", scope, note), chart.element, grid.element), refresh };
}

function classShares(tables: readonly Table[]): Share[] {
  const classes = tables.map((table): Share => {
    const { key } = table.type;
    return { name: key, table, bytes: ({ classes }) => classes.get(key)!.bytes };
  });
  return [...classes, { name: "(headers, calls and the rest)", bytes: ({ otherBytes }) => otherBytes }];
}

function fieldShares({ type: { key }, blueprint: { stateFields, metaField } }: Table): Share[] {
  return [...stateFields, metaField].map(({ name, role }) => ({
    name: role === "meta" ? "(ownership and the like)" : name,
    bytes: ({ classes }) => classes.get(key)!.fields.get(name) ?? 0,
  }));
}

function sumOf(shares: readonly Share[]): Figure {
  return (sample) => shares.reduce((sum, { bytes }) => sum + bytes(sample), 0);
}
