export { RecordingError } from "./file-format.js";
export { Playback } from "./playback.js";
export { Recorder } from "./recorder.js";
export { Recording } from "./recording.js";
