// Colyseus is imported for its types alone, so neither side's bundle gets the other side's packages.
export { hostWorld, type HostOptions } from "./host-world.js";
export { roomLinks } from "./room-links.js";
