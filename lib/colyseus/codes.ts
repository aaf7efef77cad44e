import type { ClientState, CloseCode, Protocol } from "@colyseus/core";

// Colyseus's own numbers. Their types make the compiler check them against it.
export const ROOM_DATA_BYTES: typeof Protocol.ROOM_DATA_BYTES = 17;
export const JOINED: typeof ClientState.JOINED = 1;
export const GOING_AWAY: typeof CloseCode.GOING_AWAY = 1001;
export const ABNORMAL_CLOSURE: typeof CloseCode.ABNORMAL_CLOSURE = 1006;
export const CONSENTED: typeof CloseCode.CONSENTED = 4000;
export const WITH_ERROR: typeof CloseCode.WITH_ERROR = 4002;
export const MAY_TRY_RECONNECT: typeof CloseCode.MAY_TRY_RECONNECT = 4010;

/** The type of the room messages that carry packets. Colyseus keeps "__" for those that are not the game's. */
export const MESSAGE_TYPE = "__tw";
