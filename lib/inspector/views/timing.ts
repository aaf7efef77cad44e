import { rateOf, totalOf } from "../history.js";
import type { Source } from "../source.js";
import { formatCount, formatMilliseconds } from "../text/units.js";
import { Chart, type Layer } from "../widgets/chart.js";
import { element } from "../widgets/dom.js";
import type { View } from "./view.js";

const LAYERS: Layer[] = [
  { tone: "color-0", figure: ({ tickTime }) => tickTime.mean },
  { tone: "color-rest", figure: ({ tickTime }) => tickTime.max - tickTime.mean },
];

/** What a world's tick takes, or a replica's frame. */
export function timingView({ side, replica, history }: Source): View {
  const chart = new Chart(replica ? "Time to apply a frame" : "Tick time", formatMilliseconds);
  const hint = element("p", "hint");
  return {
    element: element("div", "view", chart.element, hint),
    refresh() {
      const recent = history.last();
      const count = totalOf(recent, ({ ticks }) => ticks);
      const mean = count && totalOf(recent, ({ ticks, tickTime }) => ticks * tickTime.mean) / count;
      const longest = Math.max(0, ...recent.map(({ tickTime }) => tickTime.max));
      chart.show(history.samples, LAYERS, `mean ${formatMilliseconds(mean)} · longest ${formatMilliseconds(longest)}`);
      hint.textContent =
        `${formatCount(rateOf(recent, ({ ticks }) => ticks))} ${replica ? "frames" : "ticks"} a second, ` +
        `with ${formatMilliseconds(side.deltaTime * 1000)} to a tick. Blue is the mean, and grey the longest.`;
    },
  };
}
