import { rateOf } from "../history.js";
import type { CorrectionNote, Source } from "../source.js";
import { formatCount } from "../text/units.js";
import { Chart, type Layer } from "../widgets/chart.js";
import { element } from "../widgets/dom.js";
import { Grid } from "../widgets/grid.js";
import type { View } from "./view.js";

const LAYERS: Layer[] = [{ tone: "color-3", figure: ({ corrections, seconds }) => corrections / seconds }];

const formatRate = (rate: number): string => `${formatCount(rate)} a second`;

/** How often prediction is wrong, and about which fields. */
export function predictionView({ timeline, history, corrections }: Source): View {
  const chart = new Chart("Corrections", formatRate);
  const grid = new Grid<CorrectionNote>(
    [
      { title: "Tick", className: "number", content: ({ tick }) => String(tick) },
      { title: "Entity", className: "name", content: ({ entity }) => entity },
      { title: "Wrong fields", className: "rest code", content: ({ fields }) => fields.join(", ") },
    ],
    { empty: "No prediction has been wrong" },
  );
  const hint = element("p", "hint", "Give mountInspector the replica's timeline to see corrections.");
  return {
    element: element("div", "view", ...(timeline ? [chart.element, grid.element] : [hint])),
    refresh() {
      chart.show(history.samples, LAYERS, formatRate(rateOf(history.last(), (sample) => sample.corrections)));
      grid.show(corrections);
    },
  };
}
