import { Entity, Networked, Synchronized, t, type Vec2 } from "tickwire";
import { TickTimer } from "tickwire/gameplay";
import { MAX_HEALTH } from "./actor.js";
import { Fighter, MAX_AMMO } from "./fighter.js";
import { distance } from "./vector.js";

export const RESTOCK_SECONDS = 10;
const REACH = 34;

@Synchronized({ position: "position" })
export abstract class Pickup extends Entity {
  /** Each side reads it from the map, so it need not replicate. */
  position: Vec2 = { x: 0, y: 0 };
  private readonly restock = new TickTimer();

  @Networked(t.bool()) get isStocked(): boolean {
    return !this.restock.isRunning(this);
  }

  override fixedUpdate(): void {
    if (!this.isStocked) return;
    const taker = [...this.net.world!.of(Fighter)].find(
      (fighter) => fighter.isAlive && distance(fighter.position, this.position) < REACH && this.isUsefulTo(fighter),
    );
    if (!taker) return;
    this.giveTo(taker);
    this.restock.start(this, RESTOCK_SECONDS);
  }

  protected abstract isUsefulTo(fighter: Fighter): boolean;
  protected abstract giveTo(fighter: Fighter): void;
}

@Synchronized
export class Medkit extends Pickup {
  protected isUsefulTo({ health }: Fighter): boolean {
    return health < MAX_HEALTH;
  }

  protected giveTo(fighter: Fighter): void {
    fighter.health = Math.min(MAX_HEALTH, fighter.health + 50);
  }
}

@Synchronized
export class AmmoBox extends Pickup {
  protected isUsefulTo({ ammo }: Fighter): boolean {
    return ammo < MAX_AMMO;
  }

  protected giveTo(fighter: Fighter): void {
    fighter.refill();
  }
}
