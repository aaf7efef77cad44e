import { Entity, Networked, Rpc, Synchronized, t } from "tickwire";

@Synchronized
export class Scoreboard extends Entity {
  @Networked(t.uint32()) points = 0;
}

@Synchronized
export class Crate extends Entity {
  @Networked(t.uint8()) health = 2;
  /** Each side reads these from the level, so they need not replicate. */
  label = "";
  worth = 0;

  @Rpc({ from: "anyone" })
  async hit(): Promise<void> {
    if (--this.health > 0) return;
    for (const scoreboard of this.net.world!.of(Scoreboard)) scoreboard.points += this.worth;
    this.net.despawn();
  }
}
