import { BehaviorSubject, type Observable } from "rxjs";
import { WEAPON_NAMES, type WeaponName } from "../game/weapon-names.js";
import { element } from "./dom.js";

/** The weapon that the player has picked, by a click or a number key. */
export function chooseWeapon(): Observable<WeaponName> {
  const weapon$ = new BehaviorSubject<WeaponName>("plasma");
  WEAPON_NAMES.forEach((name, index) => {
    const button = element(name);
    button.addEventListener("click", () => {
      weapon$.next(name);
      // With the focus, it would take the space bar for a click.
      button.blur();
    });
    addEventListener("keydown", ({ code }) => {
      if (code === `Digit${index + 1}`) weapon$.next(name);
    });
    weapon$.subscribe((chosen) => (button.ariaPressed = String(chosen === name)));
  });
  return weapon$;
}
