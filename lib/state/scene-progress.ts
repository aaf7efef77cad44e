import { Subject } from "rxjs";
import type { Clock } from "../transport/clock.js";

export const LOAD_STATES = ["loading", "loaded", "failed"] as const;
type LoadState = (typeof LOAD_STATES)[number];

const DEFAULT_TIMEOUT = 30;

/** A peer's loader has ended. */
export interface SceneLoad {
  readonly peerId: number;
  readonly sequence: number;
  /** Set if it failed. The peer then sees none of that scene. */
  readonly error: Error | undefined;
}

/** How far each peer is with the current scene. The world keeps it, and the master client a copy. */
export class SceneProgress {
  readonly loads = new Subject<SceneLoad>();
  readonly states = new Map<number, LoadState>();
  /** Grows with every change. */
  version = 0;
  private sequence = 0;
  private readonly errors = new Map<number, Error>();
  private readonly waiters = new Set<() => void>();

  constructor(private readonly clock: Clock) {}

  begin(sequence: number, peerIds: Iterable<number>): void {
    this.sequence = sequence;
    this.states.clear();
    this.errors.clear();
    for (const id of peerIds) this.add(id);
    this.changed();
  }

  add(peerId: number): void {
    if (!this.states.has(peerId)) this.states.set(peerId, this.sequence === 0 ? "loaded" : "loading");
    this.version++;
  }

  remove(peerId: number): void {
    this.states.delete(peerId);
    this.errors.delete(peerId);
    this.changed();
  }

  /** Undefined if the peer was not loading. */
  finish(peerId: number, failure: string | undefined): SceneLoad | undefined {
    const { sequence } = this;
    if (this.states.get(peerId) !== "loading") return undefined;
    const error =
      failure === undefined ? undefined : new Error(`Peer ${peerId} failed to load scene ${sequence}: ${failure}`);
    this.states.set(peerId, error ? "failed" : "loaded");
    if (error) this.errors.set(peerId, error);
    const load = { peerId, sequence, error };
    this.loads.next(load);
    this.changed();
    return load;
  }

  whenLoaded(timeout = DEFAULT_TIMEOUT): Promise<void> {
    const { sequence } = this;
    const loading = () => [...this.states].filter(([, state]) => state === "loading").map(([id]) => id);
    return new Promise((resolve, reject) => {
      const settle = (error?: Error): void => {
        this.waiters.delete(check);
        cancel();
        if (error) reject(error);
        else resolve();
      };
      const check = (): void => {
        if (this.sequence !== sequence)
          settle(new Error(`The scene changed before everyone had loaded scene ${sequence}`));
        else if (this.errors.size > 0 || loading().length === 0) settle(this.errors.values().next().value);
      };
      const cancel = this.clock.after(timeout * 1000, () => {
        settle(new Error(`Scene ${sequence} was not loaded within ${timeout} s by peer ${loading().join(", ")}`));
      });
      this.waiters.add(check);
      check();
    });
  }

  private changed(): void {
    this.version++;
    for (const check of Array.from(this.waiters)) check();
  }
}
