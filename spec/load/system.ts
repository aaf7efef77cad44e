import type { Game, UnitFields } from "./game.js";

export interface SystemServer {
  port: number;
  /** Runs one tick, up to the last socket write. Returns the milliseconds of it that are not to count. */
  tick(): number;
  connectedCount(): number;
}

export interface SystemClient {
  /** The state messages that have come since joining. */
  frames: number;
  bytes: number;
  /** Only for a client that decodes. */
  mirror?: () => UnitFields[];
}

/** What the load test needs of tickwire and of its peer. */
export interface System {
  serve(game: Game, radius: number): Promise<SystemServer>;
  join(port: number, follows: number, decodes: boolean): Promise<SystemClient>;
}

const modules = { tickwire: () => import("./tickwire-system.js"), colyseus: () => import("./colyseus-system.js") };

export type SystemName = keyof typeof modules;

export function loadSystem(name: SystemName): Promise<System> {
  return modules[name]();
}
