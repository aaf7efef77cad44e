export { Stats, type StatsSample } from "./stats.js";
