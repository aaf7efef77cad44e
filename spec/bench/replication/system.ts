import type { UnitState } from "./simulation.js";

export type Shape = "unit" | "float32" | "float64" | "inventory" | "body" | "wide" | "classes" | "list";

export interface SystemOptions {
  shape: Shape;
  isManual?: boolean;
  /** Turns on area of interest. */
  radius?: number;
  /** Also hides the units of other teams, by a rule. */
  byTeam?: boolean;
  listens?: "updates" | "fields";
  despawns?: boolean;
}

/** What a workload needs of tickwire and of its peer. An entity is the system's own object. */
export interface System {
  spawn(state: UnitState): any;
  despawn(entity): void;
  /** Tells a manual entity of its change. */
  touch?(entity): void;
  /** `follows` is the entity whose surroundings the client sees. */
  connect(follows?): void;
  disconnect(): void;
  /** Untimed: where the system does not work out visibility itself, it is done for it. */
  prepareViews?(states: UnitState[], entities: any[]): void;
  /** Produces every client's frame, and returns their bytes. */
  encode(): number;
  /** Applies the first client's frame. */
  decode(): void;
  /** Untimed: whatever the other clients need. */
  catchUp?(): void;
  /** From here on, the first client is the only one that decodes. */
  endWarmUp?(): void;
  /** The first client's entities. */
  mirror(): any[];
  /** Events that the first client's subscribers have had. */
  heard: number;
  forgetClients(): void;
}

export const CLASS_COUNT = 50;
export const WIDE_FIELDS = 200;
export const LIST_LENGTH = 10_000;
