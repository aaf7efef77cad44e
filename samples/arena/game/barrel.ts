import { Synchronized } from "tickwire";
import { Actor, type Attack } from "./actor.js";
import { explode } from "./combat.js";

@Synchronized
export class Barrel extends Actor {
  readonly radius = 15;
  override health = 20;

  protected onKilled({ shooter }: Attack): void {
    explode(this, this.position, { shooter, cause: "barrel" });
    this.net.despawn();
  }
}
