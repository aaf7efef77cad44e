import type { StatsSample } from "../stats/stats.js";

export const HISTORY_SECONDS = 60;
/** What "now" averages over. Less would mostly show how ticks fall among samples. */
const RECENT_SECONDS = 2;

/** The last minute of stats, oldest first. */
export class History {
  readonly samples: StatsSample[] = [];

  add(sample: StatsSample): void {
    this.samples.push(sample);
    this.samples.splice(0, this.samples.length - this.last(HISTORY_SECONDS).length);
  }

  clear(): void {
    this.samples.length = 0;
  }

  /** The fewest samples that cover these seconds, or all there are. */
  last(seconds = RECENT_SECONDS): StatsSample[] {
    let first = this.samples.length;
    for (let covered = 0; first > 0 && covered < seconds;) covered += this.samples[--first].seconds;
    return this.samples.slice(first);
  }
}

export type Figure = (sample: StatsSample) => number;

export function totalOf(samples: readonly StatsSample[], figure: Figure): number {
  return samples.reduce((sum, sample) => sum + figure(sample), 0);
}

/** How much of a figure there was in a second. */
export function rateOf(samples: readonly StatsSample[], figure: Figure): number {
  return samples.length === 0 ? 0 : totalOf(samples, figure) / totalOf(samples, ({ seconds }) => seconds);
}
