import { combineLatest, map, type Observable, startWith, switchMap } from "rxjs";
import type { Replica, SceneLoader } from "tickwire";
import type { Player } from "../game/player.js";
import { Round } from "../game/round.js";
import { element } from "./dom.js";

const CONNECTION_NEWS = {
  connecting: "Connecting",
  connected: "",
  reconnecting: "Reconnecting",
  closed: "Disconnected",
};
const SCENE_NEWS = { loading: "Loading", ready: "", failed: "The map failed to load" };

/** Shows the most pressing reason why the player cannot play, if there is one. */
export function showBanner(replica: Replica, loader: SceneLoader, me$: Observable<Player>): void {
  const connection$ = replica.connection$.pipe(map(({ status }) => CONNECTION_NEWS[status]));
  const scene$ = loader.status$.pipe(map((status) => SCENE_NEWS[status]));
  const result$ = replica.of(Round).spawned$.pipe(
    switchMap((round) => replica.watch(round, "phase").pipe(map(() => resultOf(round)))),
    startWith(""),
  );
  const death$ = me$.pipe(
    switchMap((me) => replica.watch(me, "health")),
    map((health) => (health > 0 ? "" : "Respawning")),
    startWith(""),
  );
  combineLatest([connection$, scene$, result$, death$]).subscribe((news) => {
    element("banner").textContent = news.find(Boolean) ?? "";
  });
}

function resultOf({ phase, winner }: Round): string {
  if (phase === "fight") return "";
  return winner ? `${winner.name} wins the round` : "A draw";
}
