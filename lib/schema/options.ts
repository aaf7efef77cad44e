import type { FieldType } from "./field-type.js";

/** The unit of a `frequency`. */
export enum SyncUnit {
  Ticks = "ticks",
  Hz = "hz",
  Seconds = "seconds",
}

export interface Rate {
  /** Every so many ticks, unless `unit` says otherwise. Periods round up to whole ticks. */
  readonly frequency?: number;
  readonly unit?: SyncUnit;
}

/** The owner, or the peers that joined the group which this member of the entity names. */
export type Audience = "owner" | { readonly group: string };

export interface Authority {
  readonly name: "owner";
  /** @internal Gives a replica what it needs for this. */
  install(core: never): unknown;
}

export interface SynchronizedOptions extends Rate {
  /** Compare the fields only after `net.markDirty()`. */
  readonly manual?: boolean;
  /** Two or three number members, or one vector member. Turns on area of interest. */
  readonly position?: string | readonly [string, string] | readonly [string, string, string];
  /** Who may see the entity at all. Its owner always does. */
  readonly to?: Audience;
  /** Its weight under a byte budget. The default is 1. */
  readonly priority?: number;
  /** Who writes the state: the world, which is the default, or with `ownerAuthority` the owner. */
  readonly authority?: "world" | Authority;
  /** What happens when the owner leaves. The default is `"despawn"`. */
  readonly onOwnerLeft?: "despawn" | "orphan" | "handOver";
  /** Which clients may take ownership. The default is `"nobody"`. */
  readonly takeover?: "nobody" | "released" | "anyone" | "master";
  /** Outlive scene changes. */
  readonly persistent?: boolean;
  /** Keep a short history on the world, for `net.seen`. */
  readonly rewind?: boolean;
}

export interface SyncedOptions extends Rate {
  /** Report the field whenever its entity syncs, changed or not. */
  readonly syncAlways?: boolean;
  /** Capture the field once, at the entity's first sync. */
  readonly oneTime?: boolean;
  /** Compare the field only after `net.markDirty()`. */
  readonly manual?: boolean;
}

export interface NetworkedOptions {
  /** Who receives the field. The default is everyone who sees the entity. */
  readonly to?: Audience;
}

export interface RpcOptions<
  Args extends readonly FieldType[] = readonly FieldType[],
  Result extends FieldType | undefined = FieldType | undefined,
> {
  readonly args?: Args;
  readonly returns?: Result;
  /** Where the method runs. The default is `"authority"`. */
  readonly to?: "authority" | "owner" | "observers";
  /** Which clients may call the authority. The default is `"owner"`. */
  readonly from?: "owner" | "anyone";
}

export function periodOf({ frequency = 1, unit = SyncUnit.Ticks }: Rate, tickRate: number): number {
  const ticks =
    unit === SyncUnit.Hz ? tickRate / frequency : unit === SyncUnit.Seconds ? tickRate * frequency : frequency;
  // 0.1 s at 30 Hz comes out a hair above 3.
  return Math.max(1, Math.ceil(ticks - 1e-9));
}
