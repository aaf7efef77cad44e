import type { Procedure } from "../schema/blueprint.js";
import type { Capture } from "./capture.js";
import type { Entity } from "./entity.js";
import type { Side } from "./side.js";

/** Where an entity's writes are captured. */
export interface CaptureRow {
  readonly capture: Capture;
  readonly row: number;
}

export type OwnershipAction = "request" | "transfer";

/** What `entity.net` asks of the world or replica that the entity lives in. */
export interface Home {
  readonly side: Side;
  readonly isReplaying: boolean;
  /** The tick that the entity's logic is at. */
  tickOf(entity: Entity): number;
  hasStateAuthority(entity: Entity): boolean;
  hasInputAuthority(entity: Entity): boolean;
  captureOf(entity: Entity): CaptureRow | undefined;
  changeOwner(entity: Entity, action: OwnershipAction, peerId: number): Promise<void>;
  /** With `peerId`, the call goes to that peer in place of the procedure's own target. */
  call(entity: Entity, procedure: Procedure, args: unknown[], peerId?: number): unknown;
  seen(viewer: Entity, target: Entity, field: string): unknown;
}
