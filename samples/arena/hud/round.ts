import { filter, switchMap } from "rxjs";
import type { Replica } from "tickwire";
import { MAPS } from "../game/maps.js";
import { Round } from "../game/round.js";
import { element } from "./dom.js";

export function showRound(replica: Replica): void {
  replica.scene$.pipe(filter(({ sequence }) => sequence > 0)).subscribe(({ sequence, index }) => {
    element("round").textContent = String(sequence);
    element("map").textContent = MAPS[index].name;
    document.body.style.setProperty("--map-hue", String(MAPS[index].hue));
  });
  const secondsLeft$ = replica.of(Round).spawned$.pipe(switchMap((round) => replica.watch(round, "secondsLeft")));
  secondsLeft$.subscribe((seconds) => {
    element("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  });
}
