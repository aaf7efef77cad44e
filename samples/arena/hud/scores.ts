import { merge } from "rxjs";
import type { Replica } from "tickwire";
import { Contestant } from "../game/contestant.js";
import { create, element, nameTag } from "./dom.js";

const LEADERS_SHOWN = 6;

export function showScores(replica: Replica): void {
  const contestants = replica.of(Contestant);
  merge(contestants.all$, contestants.updated$).subscribe(() => {
    const ranked = [...contestants].sort((a, b) => b.roundKills - a.roundKills || b.kills - a.kills);
    const shown = ranked.filter(({ net }, rank) => rank < LEADERS_SHOWN || net.hasInputAuthority);
    element("scores").replaceChildren(...shown.map(rowFor));
  });
}

function rowFor(contestant: Contestant): HTMLElement {
  return create(
    "tr",
    contestant.net.hasInputAuthority ? "mine" : "",
    create("td", "", nameTag(contestant)),
    create("td", "round-kills", String(contestant.roundKills)),
    create("td", "kills", String(contestant.kills)),
    create("td", "wins", String(contestant.wins)),
  );
}
