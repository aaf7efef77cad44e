import { isObject } from "../schema/field-type.js";
import { malformed } from "./bits.js";
import { Packet } from "./frame-format.js";
import type { Manifest } from "./manifest.js";
import { decodeText, encodeText } from "./text-codec.js";

// These packets are a kind byte and JSON, so that every version can read another's refusal.

export const PROTOCOL_VERSION = 1;

export interface Hello {
  readonly version: number;
  readonly hash: string;
  readonly auth?: unknown;
  readonly canResume?: boolean;
  readonly loadsScenes?: boolean;
  /** To resume: the token from the welcome, and how many frames have arrived. */
  readonly token?: string;
  readonly received?: number;
}

export interface Welcome {
  readonly version: number;
  readonly manifest: Manifest;
  readonly peerId: number;
  readonly tickRate: number;
  /** For each class, the ticks between its syncs, then between those of each field. */
  readonly periods: readonly (readonly number[])[];
  readonly token: string;
  readonly received: number;
  /** In seconds. */
  readonly timeout: number;
  readonly grace: number;
}

export interface Close {
  readonly reason: string;
  /** The world's, when the reason is that the layouts differ. */
  readonly manifest?: Manifest;
}

export function encodeJson(kind: typeof Packet.Hello, body: Hello): Uint8Array;
export function encodeJson(kind: typeof Packet.Welcome, body: Welcome): Uint8Array;
export function encodeJson(kind: typeof Packet.Close, body: Close): Uint8Array;
export function encodeJson(kind: number, body: object): Uint8Array {
  return encodeText(String.fromCharCode(kind) + JSON.stringify(body));
}

function decodeJson(packet: Uint8Array, kind: number, required: Record<string, string>): unknown {
  if (packet[0] !== kind) malformed("it is not the packet that was due");
  let body: unknown;
  try {
    body = JSON.parse(decodeText(packet.subarray(1)));
  } catch {
    malformed("it is not JSON");
  }
  for (const [key, type] of Object.entries(required)) {
    if (!isObject(body) || typeof body[key] !== type) malformed(`it has no ${key}`);
  }
  return body;
}

export function decodeHello(packet: Uint8Array): Hello {
  return decodeJson(packet, Packet.Hello, { version: "number" }) as Hello;
}

export function decodeWelcome(packet: Uint8Array): Welcome {
  const numbers = { version: "number", peerId: "number", tickRate: "number", timeout: "number", grace: "number" };
  const welcome = decodeJson(packet, Packet.Welcome, { ...numbers, token: "string" }) as Welcome;
  const isSane = areRatesSane(welcome) && welcome.timeout > 0 && welcome.grace >= 0;
  return isSane ? welcome : malformed("its rates are out of range");
}

export function areRatesSane({ tickRate, periods }: Pick<Welcome, "tickRate" | "periods">): boolean {
  const arePeriods = (it: unknown) =>
    Array.isArray(it) && it.every((ticks) => Number.isSafeInteger(ticks) && ticks > 0);
  return (
    typeof tickRate === "number" &&
    tickRate > 0 &&
    tickRate <= MAX_TICK_RATE &&
    Array.isArray(periods) &&
    periods.every(arePeriods)
  );
}

export const MAX_TICK_RATE = 1000;

export function decodeClose(packet: Uint8Array): Close {
  return decodeJson(packet, Packet.Close, { reason: "string" }) as Close;
}
