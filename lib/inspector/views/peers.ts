import type { PeerStats } from "../../stats/stats.js";
import type { Figure } from "../history.js";
import type { Source } from "../source.js";
import { formatMilliseconds } from "../text/units.js";
import { Chart } from "../widgets/chart.js";
import { element } from "../widgets/dom.js";
import { Grid } from "../widgets/grid.js";
import type { View } from "./view.js";

const longestRoundTrip: Figure = ({ peers }) =>
  peers.reduce((longest, { roundTripTime = 0 }) => Math.max(longest, roundTripTime * 1000), 0);

/** A world's peers, or the one that a replica is. */
export function peersView({ side, replica, history }: Source): View {
  const chart = new Chart(replica ? "Round trip" : "Longest round trip", formatMilliseconds);
  const grid = new Grid<PeerStats>(
    [
      { title: "Peer", className: "number", content: ({ id }) => String(id) },
      { title: "Role", className: "name", content: ({ id }) => (id === side.masterId ? "master client" : "client") },
      {
        title: "Link",
        className: "rest",
        content: ({ isConnected }) => (isConnected ? "connected" : { text: "not connected", tone: "bad" }),
      },
      {
        title: "Round trip",
        className: "number",
        content: ({ roundTripTime }) =>
          roundTripTime === undefined
            ? { text: "not measured", tone: "faint" }
            : formatMilliseconds(roundTripTime * 1000),
      },
    ],
    { empty: replica ? "Not connected" : "No peers" },
  );
  return {
    element: element("div", "view", chart.element, grid.element),
    refresh() {
      const latest = history.samples.at(-1);
      const summary = latest ? formatMilliseconds(longestRoundTrip(latest)) : "";
      chart.show(history.samples, [{ tone: "color-2", figure: longestRoundTrip }], summary);
      grid.show(latest?.peers ?? []);
    },
  };
}
