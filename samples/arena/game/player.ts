import { Networked, Synchronized } from "tickwire";
import { TickTimer } from "tickwire/gameplay";
import { Fighter } from "./fighter.js";
import { polar } from "./vector.js";

const DASH_SPEED = 850;
const DASH_COOLDOWN_SECONDS = 1.2;

/** A fighter that a person steers. It can dash, which a bot cannot. */
@Synchronized
export class Player extends Fighter {
  @Networked(TickTimer.type, { to: "owner" }) dashCooldown = new TickTimer();

  protected override move(dt: number): void {
    const { dash, move, aim } = this.input;
    if (dash && !this.dashCooldown.isRunning(this)) {
      this.velocity = polar(move.x || move.y ? Math.atan2(move.y, move.x) : aim, DASH_SPEED);
      this.dashCooldown.start(this, DASH_COOLDOWN_SECONDS);
    }
    super.move(dt);
  }
}
