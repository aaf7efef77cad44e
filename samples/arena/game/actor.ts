import { type Entity, Networked, Synchronized, t } from "tickwire";
import { NetworkTransform2D } from "tickwire/gameplay";
import type { Cause } from "./weapon-names.js";

export const MAX_HEALTH = 100;

export interface Attack {
  readonly shooter: Entity | undefined;
  readonly cause: Cause;
}

/** Anything that can be shot. Naming its position sends it only to the clients that are near. */
@Synchronized({ position: "position" })
export abstract class Actor extends NetworkTransform2D {
  @Networked(t.int(0, MAX_HEALTH)) health = MAX_HEALTH;
  abstract readonly radius: number;

  get isAlive(): boolean {
    return this.health > 0;
  }

  damage(amount: number, attack: Attack): void {
    if (!this.isAlive) return;
    this.health = Math.max(0, this.health - Math.round(amount));
    if (!this.isAlive) this.onKilled(attack);
  }

  protected abstract onKilled(attack: Attack): void;
}
