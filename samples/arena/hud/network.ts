import { filter, fromEvent, type Observable, scan, startWith } from "rxjs";
import type { Timeline } from "tickwire";
import type { StatsSample } from "tickwire/stats";
import { element } from "./dom.js";

const slider = element<HTMLInputElement>("latency");

/** The round trip that the slider adds, in milliseconds. */
export function addedLatency(): number {
  return slider.valueAsNumber;
}

export function showNetwork(timeline: Timeline, sample$: Observable<StatsSample>): void {
  fromEvent(slider, "input")
    .pipe(startWith(undefined))
    .subscribe(() => (element("added-latency").textContent = `${addedLatency()} ms`));

  sample$.subscribe(({ bytes, seconds }) => {
    element("received").textContent = `${Math.round(bytes / seconds)} B/s`;
    element("ping").textContent = `${Math.round((timeline.replica.roundTripTime ?? 0) * 1000)} ms`;
  });

  // Each wound is a correction too, as no client can foresee it. Only those that move the fighter are felt.
  timeline.corrections$
    .pipe(
      filter(({ fields }) => fields.includes("position")),
      scan((count) => count + 1, 0),
    )
    .subscribe((count) => (element("corrections").textContent = String(count)));
}
