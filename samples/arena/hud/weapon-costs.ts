import { map, type Observable } from "rxjs";
import type { Replica } from "tickwire";
import type { StatsSample } from "tickwire/stats";
import { Fighter } from "../game/fighter.js";
import { Bullets, PlasmaBolt, Rocket } from "../game/projectiles.js";
import { WEAPON_NAMES, type WeaponName } from "../game/weapon-names.js";
import { element } from "./dom.js";

interface Meter {
  readonly bytesIn: (classes: StatsSample["classes"]) => number;
  /** Emits how many more shots were fired. */
  readonly shots$: Observable<number>;
}

/** What everyone's shots cost this client. The weapons fire at different rates, so compare them by the shot. */
export function showWeaponCosts(replica: Replica, sample$: Observable<StatsSample>): void {
  const meters = metersFor(replica);
  for (const name of WEAPON_NAMES) {
    const total = { bytes: 0, shots: 0 };
    meters[name].shots$.subscribe((shots) => (total.shots += shots));
    sample$.subscribe(({ classes, seconds }) => {
      const bytes = meters[name].bytesIn(classes);
      element(`${name}-rate`).textContent = `${Math.round(bytes / seconds)} B/s`;
      total.bytes += bytes;
      if (total.shots > 0) element(`${name}-cost`).textContent = `${Math.round(total.bytes / total.shots)} B a shot`;
    });
  }
}

function metersFor(replica: Replica): Record<WeaponName, Meter> {
  return {
    rockets: {
      bytesIn: (classes) => classes.get("Rocket")!.bytes,
      shots$: replica.of(Rocket).spawned$.pipe(map(() => 1)),
    },
    plasma: {
      bytesIn: (classes) => classes.get("PlasmaBolt")!.bytes,
      shots$: replica.of(PlasmaBolt).spawned$.pipe(map(() => 1)),
    },
    chaingun: {
      bytesIn: (classes) => classes.get("Bullets")!.bytes,
      shots$: replica
        .of(Bullets)
        .updated$.pipe(map(({ changes, previous }) => (changes.fired ?? 0) - (previous.fired ?? 0))),
    },
    railgun: {
      bytesIn: (classes) => classes.get("Player")!.fields.get("beam")! + classes.get("Bot")!.fields.get("beam")!,
      shots$: replica.of(Fighter).updated$.pipe(map(({ changes }) => (changes.beam ? 1 : 0))),
    },
  };
}
