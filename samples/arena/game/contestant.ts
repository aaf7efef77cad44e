import { Subject } from "rxjs";
import { Entity, Networked, Rpc, Synced, Synchronized, t } from "tickwire";
import { type Cause, CAUSES } from "./weapon-names.js";

export const MAX_NAME_LENGTH = 14;
const MAX_BYTES_PER_CHARACTER = 4;

export interface Kill {
  readonly killer: Contestant;
  readonly victim: Contestant;
  readonly cause: Cause;
}

/** Whoever takes part in the match. Unlike their fighter, everyone sees it, and it outlives each round. */
@Synchronized({ persistent: true })
export class Contestant extends Entity {
  @Synced(0, { oneTime: true }) @Networked(t.string(MAX_NAME_LENGTH * MAX_BYTES_PER_CHARACTER)) name = "";
  @Synced(1, { oneTime: true }) @Networked(t.int(0, 359)) hue = 0;
  @Networked(t.uint32()) kills = 0;
  @Networked(t.uint32()) roundKills = 0;
  @Networked(t.uint32()) wins = 0;

  /** On a client, this contestant's kills as they happen. */
  readonly kill$ = new Subject<Kill>();

  scoreKill(victim: Contestant, cause: Cause): void {
    this.kills++;
    this.roundKills++;
    this.announceKill(victim, cause);
  }

  @Rpc({ args: [t.ref(() => Contestant), t.enum(CAUSES)], to: "observers" })
  announceKill(victim: Contestant | undefined, cause: Cause): void {
    if (victim) this.kill$.next({ killer: this, victim, cause });
  }

  override onDespawned(): void {
    this.kill$.complete();
  }
}
