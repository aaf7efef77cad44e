import { mergeMap } from "rxjs";
import type { Replica } from "tickwire";
import { Contestant } from "../game/contestant.js";
import { create, element, nameTag } from "./dom.js";

const MAX_LINES = 4;

export function showKillFeed(replica: Replica): void {
  const feed = element("feed");
  const kill$ = replica.of(Contestant).spawned$.pipe(mergeMap((contestant) => contestant.kill$));
  kill$.subscribe(({ killer, victim, cause }) => {
    const line = create("li", "panel", nameTag(killer), create("small", cause, cause), nameTag(victim));
    line.addEventListener("animationend", () => line.remove());
    feed.prepend(line);
    feed.children[MAX_LINES]?.remove();
  });
}
