import type { Subscription } from "rxjs";
import type { ReplicaCore } from "../replica/core.js";
import type { Replica } from "../replica/replica.js";
import type { Timeline } from "../replica/timeline/timeline.js";
import { countBits } from "../state/rows.js";
import type { WorldCore } from "../world/core.js";
import type { WorldTable } from "../world/world-table.js";
import type { World } from "../world/world.js";
import { addFieldBits } from "./field-bits.js";

export interface ClassStats {
  readonly entities: number;
  readonly bytes: number;
  /** An estimate of each field's share, by name. "net" is ownership and the like. What is left went on naming entities, or on their coming into view. */
  readonly fields: ReadonlyMap<string, number>;
}

export interface PeerStats {
  readonly id: number;
  readonly isConnected: boolean;
  /** In seconds. */
  readonly roundTripTime: number | undefined;
}

/** What happened between two calls of `take`. */
export interface StatsSample {
  readonly seconds: number;
  /** The ticks that a world ran, or the frames that a replica applied. */
  readonly ticks: number;
  /** What one of them took, with its subscribers, in milliseconds. */
  readonly tickTime: { readonly mean: number; readonly max: number };
  /** The bytes of all frames: sent by a world, or received by a replica.  */
  readonly bytes: number;
  /** How they divide, by class key. */
  readonly classes: ReadonlyMap<string, ClassStats>;
  /** The rest: headers, calls and events. */
  readonly otherBytes: number;
  /** A world's peers, or a replica itself. */
  readonly peers: readonly PeerStats[];
  /** Wrong predictions, if a Timeline was given. */
  readonly corrections: number;
}

/** Measures a world or a replica. Without one of these, nothing is measured and nothing is spent. */
export class Stats {
  readonly #core: WorldCore | ReplicaCore;
  readonly #detach: () => void;
  readonly #subscription: Subscription | undefined;
  /** For each class, the estimate for each column, and the exact sum. */
  readonly #bits: Float64Array[];
  readonly #classBits: Float64Array;
  #since: number;
  #startedAt = performance.now();
  #totals = { ticks: 0, milliseconds: 0, max: 0, bytes: 0, corrections: 0 };

  constructor(side: World | Replica, { timeline }: { readonly timeline?: Timeline } = {}) {
    const core = (this.#core = side.core);
    this.#bits = core.store.tables.map(({ blueprint }) => new Float64Array(blueprint.columns.length));
    this.#classBits = new Float64Array(core.store.tables.length);
    this.#since = this.#now();
    this.#detach = "roster" in core ? this.#followWorld(core) : this.#followReplica(core);
    this.#subscription = timeline?.corrections$.subscribe(() => this.#totals.corrections++);
  }

  /** The figures since the last call. */
  take(): StatsSample {
    const { ticks, milliseconds, max, bytes, corrections } = this.#totals;
    const otherBytes = this.#classBits.reduce((rest, bits) => rest - bits / 8, bytes);
    const classes = new Map(this.#core.store.tables.map(({ type }) => [type.key, this.#takeClass(type.index)]));
    const seconds = (this.#now() - this.#since) / 1000;
    this.#since = this.#now();
    this.#totals = { ticks: 0, milliseconds: 0, max: 0, bytes: 0, corrections: 0 };
    const tickTime = { mean: ticks === 0 ? 0 : milliseconds / ticks, max };
    return {
      seconds,
      ticks,
      tickTime,
      bytes,
      classes,
      otherBytes,
      peers: this.#peers(),
      corrections,
    };
  }

  close(): void {
    this.#detach();
    this.#subscription?.unsubscribe();
  }

  #followWorld(core: WorldCore): () => void {
    const observer = {
      beforeTick: () => this.#start(),
      onFrames: () => {
        const start = performance.now();
        for (const { nextFrame } of core.roster.list) this.#totals.bytes += nextFrame?.length ?? 0;
        for (const source of core.tables) {
          this.#classBits[source.index] += source.bits;
          addFieldBits(
            source.table,
            source.capture.fresh,
            (section) => receiversOf(core, source, section),
            this.#bits[source.index],
          );
        }
        this.#startedAt += performance.now() - start;
      },
      afterTick: () => this.#finish(),
    };
    core.observers.add(observer);
    return () => core.observers.delete(observer);
  }

  #followReplica(core: ReplicaCore): () => void {
    const observer = {
      beforeFrame: () => this.#start(),
      onFrame: (frame: Uint8Array) => {
        const start = performance.now();
        this.#totals.bytes += frame.length;
        for (const { table, arrived, bits } of core.mirror.touched) {
          this.#classBits[table.type.index] += bits;
          addFieldBits(table, arrived, () => 1, this.#bits[table.type.index]);
        }
        this.#startedAt += performance.now() - start;
      },
      afterFrame: () => this.#finish(),
    };
    core.observers.add(observer);
    return () => core.observers.delete(observer);
  }

  #start(): void {
    this.#startedAt = performance.now();
  }

  #finish(): void {
    const milliseconds = performance.now() - this.#startedAt;
    this.#totals.ticks++;
    this.#totals.milliseconds += milliseconds;
    this.#totals.max = Math.max(this.#totals.max, milliseconds);
  }

  #takeClass(index: number): ClassStats {
    const { blueprint, aliveCount } = this.#core.store.tables[index];
    const fields = new Map<string, number>();
    const bytes = this.#classBits[index] / 8;
    const estimate = this.#bits[index].reduce((sum, bits) => sum + bits, 0) / 8;
    const scale = estimate > bytes ? bytes / estimate : 1;
    this.#bits[index].forEach((bits, column) => {
      const { name } = blueprint.fieldAt[column];
      fields.set(name, (fields.get(name) ?? 0) + (bits / 8) * scale);
    });
    this.#bits[index].fill(0);
    this.#classBits[index] = 0;
    return { entities: aliveCount, bytes, fields };
  }

  #peers(): PeerStats[] {
    const core = this.#core;
    if ("roster" in core)
      return core.roster.list.map(({ peer: { id, isConnected, roundTripTime } }) => ({
        id,
        isConnected,
        roundTripTime,
      }));
    const { peerId: id, connection, roundTripTime } = core.side as Replica;
    return id === undefined ? [] : [{ id, isConnected: connection.status === "connected", roundTripTime }];
  }

  #now(): number {
    const core = this.#core;
    return ("roster" in core ? core.settings.clock : core.clock).now();
  }
}

/** How many peers get one of the section's records of this tick, on average. */
function receiversOf({ roster }: WorldCore, { encoders, capture, table, index }: WorldTable, section: number): number {
  let records = 0;
  let copies = 0;
  for (let i = 0; i < table.rowWords && roster.list.length > 0; i++) {
    const rows = encoders[section].changed.wordAt(i) | (section === 0 ? capture.fresh.wordAt(i) : 0);
    if (rows === 0) continue;
    records += countBits(rows);
    for (const { views, nextFrame } of roster.list)
      if (nextFrame) copies += countBits(rows & views[index].held[section].wordAt(i));
  }
  return records === 0 ? 0 : copies / records;
}
