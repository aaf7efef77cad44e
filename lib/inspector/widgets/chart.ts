import type { StatsSample } from "../../stats/stats.js";
import { type Figure, HISTORY_SECONDS, totalOf } from "../history.js";
import { element, setText } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
/** A chart that has only begun is not squeezed into a corner. */
const SPANS = [10, 30];

export interface Layer {
  /** The class that gives it its colour. */
  readonly tone: string;
  readonly figure: Figure;
}

/** The last minute as stacked areas, with the present at the right. */
export class Chart {
  readonly element: HTMLElement;
  private readonly plot = document.createElementNS(SVG, "svg");
  private readonly summary = element("span");
  private readonly start = element("span");
  private readonly top = element("span", "top");

  constructor(
    title: string,
    private readonly format: (value: number) => string,
  ) {
    this.plot.setAttribute("preserveAspectRatio", "none");
    this.element = element(
      "figure",
      "chart",
      element("figcaption", "", element("b", "", title), this.summary),
      element("div", "plot", this.plot, this.top),
      element("div", "axis", this.start, element("span", "", "now")),
    );
  }

  show(samples: readonly StatsSample[], layers: readonly Layer[], summary: string): void {
    let heights = samples.map(() => 0);
    const outlines = layers.map(({ figure }) => (heights = heights.map((below, at) => below + figure(samples[at]))));
    const scale = roundUp(Math.max(0, ...heights));
    const areas = layers.map(({ tone }, at) => {
      const area = document.createElementNS(SVG, "path");
      area.setAttribute("class", tone);
      area.setAttribute("d", pathOf(samples, outlines[at], scale));
      return area;
    });
    const covered = totalOf(samples, ({ seconds }) => seconds);
    const span = SPANS.find((seconds) => seconds >= covered) ?? HISTORY_SECONDS;
    // Its units are seconds before now, and fractions of the scale.
    this.plot.setAttribute("viewBox", `${-span} -1 ${span} 1`);
    // Each area reaches down to zero, so the lower ones are drawn over it.
    this.plot.replaceChildren(...areas.reverse());
    setText(this.start, `${span} s ago`);
    setText(this.top, this.format(scale));
    setText(this.summary, summary);
  }
}

function pathOf(samples: readonly StatsSample[], heights: readonly number[], scale: number): string {
  let path = "M0 0";
  for (let at = samples.length - 1; at >= 0; at--)
    path += `V${(-heights[at] / scale).toFixed(4)}h${-samples[at].seconds}`;
  return `${path}V0Z`;
}

/** The next of 1, 2, 5, 10, 20 and so on. */
function roundUp(value: number): number {
  if (value === 0) return 1;
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return magnitude * ([1, 2, 5].find((step) => step * magnitude >= value) ?? 10);
}
