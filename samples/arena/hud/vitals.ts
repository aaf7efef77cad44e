import { type Observable, switchMap } from "rxjs";
import type { Replica } from "tickwire";
import { MAX_HEALTH } from "../game/actor.js";
import { MAX_AMMO } from "../game/fighter.js";
import { Player } from "../game/player.js";
import { element } from "./dom.js";

export function showVitals(replica: Replica, me$: Observable<Player>): void {
  me$.pipe(switchMap((me) => replica.watch(me, "health"))).subscribe((it) => fillGauge("health", it, MAX_HEALTH));
  me$.pipe(switchMap((me) => replica.watch(me, "ammo"))).subscribe((it) => fillGauge("ammo", it, MAX_AMMO));
  me$.pipe(switchMap((me) => replica.watch(me, "isReloading"))).subscribe((isReloading) => {
    element("reloading").hidden = !isReloading;
  });
  me$.pipe(switchMap((me) => replica.watch(me, "position"))).subscribe(({ x, y }) => {
    element("position").textContent = `${Math.round(x)}, ${Math.round(y)}`;
  });
  replica.of(Player).updated$.subscribe(({ entity, changes, previous }) => {
    const isHurt = entity.net.hasInputAuthority && changes.health !== undefined && changes.health < previous.health!;
    if (isHurt) element("pain").animate({ opacity: [1, 0] }, 400);
  });
}

function fillGauge(id: string, value: number, max: number): void {
  element(id).textContent = String(value);
  element(`${id}-bar`).style.width = `${(100 * value) / max}%`;
}
