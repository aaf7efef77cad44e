import { Entity, Networked, Synchronized, t } from "tickwire";
import { TickTimer } from "tickwire/gameplay";
import { Contestant } from "./contestant.js";
import { Fighter } from "./fighter.js";

export const PODIUM_SECONDS = 3;
const PHASES = ["fight", "podium", "over"] as const;

@Synchronized
export class Round extends Entity {
  @Networked(t.enum(PHASES)) phase: (typeof PHASES)[number] = "fight";
  /** Undefined for a draw. */
  @Networked(t.ref(() => Contestant)) winner: Contestant | undefined = undefined;
  private readonly clock = new TickTimer();

  @Networked(t.uint32()) get secondsLeft(): number {
    return this.phase === "fight" ? Math.ceil(this.clock.remaining(this)) : 0;
  }

  begin(seconds: number): void {
    this.clock.start(this, seconds);
    for (const contestant of this.net.world!.of(Contestant)) contestant.roundKills = 0;
  }

  override fixedUpdate(): void {
    if (!this.clock.hasExpired(this)) return;
    if (this.phase === "fight") this.endFight();
    else this.phase = "over";
  }

  private endFight(): void {
    const world = this.net.world!;
    const [first, second] = [...world.of(Contestant)].sort((a, b) => b.roundKills - a.roundKills);
    if (first && first.roundKills > (second?.roundKills ?? 0)) {
      this.winner = first;
      first.wins++;
    }
    for (const fighter of world.of(Fighter)) fighter.net.despawn();
    this.phase = "podium";
    this.clock.start(this, PODIUM_SECONDS);
  }
}
