import { hashText } from "../schema/hash.js";

// Three ranges of ids that never meet: the world counts up from 1, a key hashes to an id from 2^47,
// and each client counts within a block of its own from 2^48.
const FIRST_KEYED_ID = 2 ** 47;
const FIRST_CLIENT_ID = 2 ** 48;
export const IDS_PER_CLIENT = 2 ** 26;
export const MAX_PEER_ID = 2 ** 26;

/** The sequence that global instances hash under, which is no scene's. */
export const GLOBAL_SEQUENCE = -1;

/** The scene's sequence is part of it, so that a key in a later scene is a different entity. */
export function keyedId(key: string, sequence: number): number {
  return FIRST_KEYED_ID + hashText(key, sequence);
}

export function isKeyedId(id: number): boolean {
  return id >= FIRST_KEYED_ID && id < FIRST_CLIENT_ID;
}

export function firstIdOf(peerId: number): number {
  return FIRST_CLIENT_ID + peerId * IDS_PER_CLIENT;
}
