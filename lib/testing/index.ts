export { Isolated } from "./isolated.js";
export { seededRandom } from "./random.js";
export { record, type Recorded } from "./record.js";
export type { TestClient } from "./test-client.js";
export { TestWorld } from "./test-world.js";
export { VirtualClock } from "./virtual-clock.js";
