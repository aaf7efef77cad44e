import type { Source } from "../source.js";
import { button, element } from "../widgets/dom.js";
import { bandwidthView } from "./bandwidth.js";
import { entitiesView } from "./entities.js";
import { layoutsView } from "./layouts.js";
import { peersView } from "./peers.js";
import { playbackBar } from "./playback-bar.js";
import { predictionView } from "./prediction.js";
import { timingView } from "./timing.js";
import type { View } from "./view.js";

/** The tabs that a source has something for. A recording holds frames, and none of the timings. */
export function sourceView(source: Source): View {
  const { playback, replica } = source;
  const views = new Map([
    ["Entities", entitiesView(source)],
    ["Layouts", layoutsView(source)],
    ["Bandwidth", bandwidthView(source)],
  ]);
  if (!playback) views.set("Timing", timingView(source)).set("Peers", peersView(source));
  if (!playback && replica) views.set("Prediction", predictionView(source));

  let [current] = views.values();
  const controls = playback && playbackBar(source, playback, refresh);
  const tabs = Array.from(views, ([title, view]) => {
    const tab = button(title, () => {
      current = view;
      refresh();
    });
    tab.role = "tab";
    view.element.role = "tabpanel";
    return { tab, view };
  });
  const tabList = Object.assign(element("nav", "", ...tabs.map(({ tab }) => tab)), { role: "tablist" });

  function refresh(): void {
    for (const { tab, view } of tabs) {
      tab.ariaSelected = String(view === current);
      view.element.hidden = view !== current;
    }
    current.refresh();
    controls?.refresh();
  }

  return {
    element: element("div", "view", tabList, ...tabs.map(({ view }) => view.element), controls?.element),
    refresh,
  };
}
