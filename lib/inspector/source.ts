import type { Subscription } from "rxjs";
import type { Playback } from "../recording/playback.js";
import type { Replica } from "../replica/replica.js";
import type { Timeline } from "../replica/timeline/timeline.js";
import { nameOf } from "../state/entity.js";
import { Stats } from "../stats/stats.js";
import type { World } from "../world/world.js";
import { History } from "./history.js";

const KEPT_CORRECTIONS = 50;

export interface CorrectionNote {
  readonly tick: number;
  readonly entity: string;
  readonly fields: readonly string[];
}

/** What the inspector looks at, and what it has measured of it. */
export class Source {
  /** The side, unless that is a world. */
  readonly replica: Replica | undefined;
  readonly timeline: Timeline | undefined;
  readonly playback: Playback | undefined;
  readonly history = new History();
  /** The latest first. */
  readonly corrections: CorrectionNote[] = [];
  private readonly stats: Stats;
  private readonly subscription: Subscription | undefined;
  private playedUntil = 0;

  constructor(
    readonly side: World | Replica,
    { timeline, playback }: { readonly timeline?: Timeline; readonly playback?: Playback },
  ) {
    // Not by instanceof, which would put the world's code in a client's bundle.
    this.replica = "connection$" in side ? side : undefined;
    this.timeline = timeline;
    this.playback = playback;
    this.stats = new Stats(side, { timeline });
    this.subscription = timeline?.corrections$.subscribe(({ tick, entity, fields }) => {
      if (this.corrections.unshift({ tick, entity: nameOf(entity), fields }) > KEPT_CORRECTIONS) this.corrections.pop();
    });
  }

  /** The peer whose frames these are. A playback's replica is a spectator, and does not know. */
  get viewerId(): number | undefined {
    return this.playback?.recording.peerId ?? (this.replica?.peerId || undefined);
  }

  /** A recording's figures are by its own time, so that speed and pauses do not change them. */
  measure(): void {
    const sample = this.stats.take();
    const seconds = this.playback ? this.playback.time - this.playedUntil : sample.seconds;
    this.playedUntil = this.playback?.time ?? 0;
    if (seconds > 0) this.history.add({ ...sample, seconds });
  }

  /** The frame that makes the jump is no traffic of the game's. */
  seek(seconds: number): void {
    this.playback!.seek(seconds);
    this.playedUntil = this.playback!.time;
    this.stats.take();
    this.history.clear();
  }

  close(): void {
    this.stats.close();
    this.subscription?.unsubscribe();
    this.playback?.close();
  }
}
