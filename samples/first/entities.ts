import { Entity, Networked, Synced, Synchronized, SyncUnit, t } from "tickwire";

export abstract class Actor extends Entity {
  @Synced(0) x = 0;
  @Synced(1) y = 0;
}

@Synchronized(10, SyncUnit.Hz)
export class Player extends Actor {
  @Synced(0, { oneTime: true }) name = "";
  @Synced(1) @Networked(t.int(0, 100)) health = 100;
  @Synced(2, { frequency: 5 }) get alive(): boolean {
    return this.health > 0;
  }
  @Networked(t.uint8(), { to: "owner" }) ammo = 30;

  damage(amount: number): void {
    this.health = Math.max(0, this.health - amount);
  }
}
