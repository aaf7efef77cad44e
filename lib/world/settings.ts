import type { Schema } from "../protocol/catalog.js";
import { DEFAULT_CALL_TIMEOUT } from "../protocol/calls.js";
import { MAX_TICK_RATE } from "../protocol/handshake.js";
import { isObject, requireArgument } from "../schema/field-type.js";
import { FLAG, optionsProblem, POSITIVE, type Rules } from "../schema/validation.js";
import type { Entity } from "../state/entity.js";
import { DEFAULT_TICK_RATE } from "../state/store.js";
import { type Clock, systemClock } from "../transport/clock.js";
import type { Peer } from "./peer.js";

/** What the transport knows of a client. `serve` fills it in. */
export interface LinkInfo {
  readonly address?: string | undefined;
  readonly url?: string | undefined;
  readonly headers?: Readonly<Record<string, string | string[] | undefined>>;
}

/** What a client wants to do to an entity of a class with `ownerAuthority`. */
export interface ClientWrite<Data = unknown> {
  readonly action: "spawn" | "write" | "despawn";
  readonly peer: Peer<Data>;
  /** For a write it still has its old values; for a spawn it has the client's. */
  readonly entity: Entity;
  /** The new values of a write, by field name. */
  readonly changes: Readonly<Record<string, unknown>>;
}

/** What one peer may send. A peer that exceeds a size or rate is closed. */
export interface Limits {
  readonly maxMessageBytes: number;
  readonly maxMessagesPerSecond: number;
  readonly maxBytesPerSecond: number;
  /** The most entities that it may have spawned at a time. More are refused. */
  readonly maxEntities: number;
  /** The most memory that the strings and collections which it writes may take. */
  readonly maxStateBytes: number;
}

type Verdict<Data> = Data | false | null | undefined;

export interface WorldOptions<Data = unknown, SceneData = unknown> extends Schema<SceneData> {
  /** Ticks a second. The default is 30. */
  readonly tickRate?: number;
  /** Returns the new peer's `data`. To refuse it, return nothing or `false`, or throw a `Refusal`. */
  authenticate?(auth: unknown, link: LinkInfo): Verdict<Data> | Promise<Verdict<Data>>;
  /** Returns whether a client may do this. */
  validate?(write: ClientWrite<Data>): boolean;
  /** Lets the master client change the scene. */
  readonly masterChangesScenes?: boolean;
  /** Each peer's first `budget`, in bytes a second. There is none by default. */
  readonly budget?: number;
  readonly limits?: Partial<Limits>;
  /** Seconds of silence after which a link counts as lost. The default is 10. */
  readonly timeout?: number;
  /** Seconds for which a peer whose link was lost may resume. The default is 15. */
  readonly grace?: number;
  /** Seconds for which a peer may stay too slow to take frames. The default is 30. */
  readonly stallTimeout?: number;
  /** Seconds to wait for the reply to a call. The default is 10. */
  readonly callTimeout?: number;
  /** The most seconds that `net.seen` looks back. The default is 1. */
  readonly maxRewind?: number;
  readonly clock?: Clock;
}

const DEFAULT_LIMITS: Limits = {
  maxMessageBytes: 256 << 10,
  maxMessagesPerSecond: 2000,
  maxBytesPerSecond: 512 << 10,
  maxEntities: 1000,
  maxStateBytes: 16 << 20,
};

const DEFAULTS = {
  tickRate: DEFAULT_TICK_RATE,
  budget: Infinity,
  timeout: 10,
  grace: 15,
  stallTimeout: 30,
  callTimeout: DEFAULT_CALL_TIMEOUT,
  maxRewind: 1,
  clock: systemClock,
};

export type Settings = WorldOptions & typeof DEFAULTS & { readonly limits: Limits };

const OBJECT: Rules[string] = [isObject, "an object"];
const FUNCTION: Rules[string] = [(value) => typeof value === "function", "a function"];
const ABOVE_ZERO: Rules[string] = [(value) => typeof value === "number" && value > 0, "a number above 0"];

const RULES: Rules = {
  types: OBJECT,
  events: OBJECT,
  sceneData: OBJECT,
  tickRate: [
    (value) => POSITIVE[0](value) && (value as number) <= MAX_TICK_RATE,
    `above 0 and at most ${MAX_TICK_RATE}`,
  ],
  authenticate: FUNCTION,
  validate: FUNCTION,
  masterChangesScenes: FLAG,
  budget: ABOVE_ZERO,
  limits: OBJECT,
  timeout: POSITIVE,
  grace: [(value) => value === 0 || POSITIVE[0](value), "a number from 0"],
  stallTimeout: POSITIVE,
  callTimeout: POSITIVE,
  maxRewind: POSITIVE,
  clock: OBJECT,
};

function given<T extends object>(options: T): T {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as T;
}

export function settingsFrom(options: WorldOptions): Settings {
  const { limits = {} } = options;
  const limitRules = Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, ABOVE_ZERO]));
  const problem = optionsProblem(options, RULES) ?? optionsProblem(limits, limitRules);
  requireArgument(!problem, `World ${problem}`);
  return { ...DEFAULTS, ...given(options), limits: { ...DEFAULT_LIMITS, ...given(limits) } };
}
