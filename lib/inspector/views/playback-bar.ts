import type { Playback } from "../../recording/playback.js";
import type { Source } from "../source.js";
import { formatClock } from "../text/units.js";
import { button, element, select, setText } from "../widgets/dom.js";
import type { View } from "./view.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];

/** Play, pause, seek and speed. `onChange` redraws what those affect. */
export function playbackBar(source: Source, playback: Playback, onChange: () => void): View {
  const { duration, tickRate } = playback.recording;
  const lastTick = Math.round(duration * tickRate);
  const clock = element("span", "count");
  const toggle = button("Play", playOrPause, "play");
  const speed = select(
    "Speed",
    SPEEDS.map((it) => `${it}×`),
    () => (playback.speed = SPEEDS[speed.selectedIndex]),
  );
  speed.selectedIndex = SPEEDS.indexOf(playback.speed);
  // It counts ticks, so that an arrow key steps by one.
  const slider = Object.assign(element("input"), { type: "range", ariaLabel: "Position", max: String(lastTick) });
  slider.addEventListener("input", () => {
    source.seek(slider.valueAsNumber / tickRate);
    onChange();
  });

  function playOrPause(): void {
    if (playback.isPlaying) {
      playback.pause();
    } else {
      if (playback.time >= duration) source.seek(0);
      playback.play();
    }
    onChange();
  }

  return {
    element: element("div", "bar playback", toggle, slider, clock, speed),
    refresh() {
      setText(toggle, playback.isPlaying ? "Pause" : "Play");
      setText(clock, `${formatClock(playback.time)} / ${formatClock(duration)}`);
      slider.valueAsNumber = Math.floor(playback.time * tickRate + 1e-6);
    },
  };
}
