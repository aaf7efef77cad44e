import type { ReplicaOptions } from "../replica/core.js";
import { Replica } from "../replica/replica.js";
import type { WorldOptions } from "../world/settings.js";
import { World } from "../world/world.js";
import { findDifferences } from "./convergence.js";
import { seededRandom } from "./random.js";
import { type Conditions, TestClient } from "./test-client.js";
import { VirtualClock } from "./virtual-clock.js";

const MAX_WAIT_SECONDS = 60;
const MAX_LISTED = 10;
/** Enough turns for a chain of async functions to run out. */
const MICROTASK_TURNS = 24;

// Kept from before a test runner can fake it.
const realSetTimeout = setTimeout;

export interface TestWorldOptions<Data, SceneData> extends Omit<WorldOptions<Data, SceneData>, "clock">, Conditions {
  /** For the jitter. */
  readonly seed?: number;
}

export interface JoinOptions<SceneData> extends Conditions, Partial<Omit<ReplicaOptions<SceneData>, "clock">> {
  readonly auth?: unknown;
  /** Runs before the replica connects, to subscribe to it. */
  readonly setUp?: (replica: Replica<SceneData>) => void;
}

function hasLeft({ replica, peer }: TestClient): boolean {
  return replica.connection.status === "closed" && (!peer || peer.closeReason !== undefined);
}

async function letPromisesRun(): Promise<void> {
  for (let turn = 0; turn < MICROTASK_TURNS; turn++) await Promise.resolve();
}

/** A world and any number of replicas, in memory, on a virtual clock. */
export class TestWorld<Data = unknown, SceneData = unknown> {
  readonly world: World<Data, SceneData>;
  readonly clock = new VirtualClock();
  private joined: TestClient<Data, SceneData>[] = [];
  private readonly defaults: JoinOptions<SceneData>;
  private readonly random: () => number;
  private nextTickAt: number;

  constructor({ latency, jitter, seed = 1, ...options }: TestWorldOptions<Data, SceneData>) {
    const { types, events, sceneData, callTimeout } = options;
    this.world = new World({ ...options, clock: this.clock });
    this.defaults = { types, events, sceneData, callTimeout, latency, jitter };
    this.random = seededRandom(seed);
    this.nextTickAt = this.world.deltaTime * 1000;
  }

  /** The clients that have not closed. */
  get clients(): readonly TestClient<Data, SceneData>[] {
    return this.joined.filter(({ replica }) => replica.connection.status !== "closed");
  }

  /** Connects a new replica, and steps until it has the world's state. Rejects if it is refused. */
  async join(options: JoinOptions<SceneData> = {}): Promise<TestClient<Data, SceneData>> {
    const { auth, setUp, latency, jitter, ...replicaOptions } = { ...this.defaults, ...options };
    const replica = new Replica({ ...(replicaOptions as ReplicaOptions<SceneData>), clock: this.clock });
    const client = new TestClient(replica, this.world, this.clock, this.random, { latency, jitter });
    setUp?.(replica);
    const connected = replica.connect(client.makeLink, { auth });
    connected.catch(() => {});
    this.joined = [...this.joined.filter((other) => !hasLeft(other)), client];
    this.clock.advance(0);
    await letPromisesRun();
    // `authenticate` may wait for something real.
    await this.until(connected, () => !client.peer && this.world.core.settings.authenticate !== undefined);
    return client;
  }

  /** Runs ticks, and delivers what is due between and after them. */
  step(ticks = 1): void {
    for (let i = 0; i < ticks; i++) this.advance((this.nextTickAt - this.clock.now()) / 1000);
  }

  /** Moves the clock on, running the ticks that fall within that time. */
  advance(seconds: number): void {
    const { clock, world } = this;
    const end = clock.now() + Math.max(0, seconds) * 1000;
    while (this.nextTickAt <= end + 1e-6) {
      clock.advanceTo(this.nextTickAt);
      this.nextTickAt = clock.now() + world.deltaTime * 1000;
      try {
        world.step();
      } finally {
        clock.advance(0);
      }
    }
    clock.advanceTo(end);
  }

  /** Steps until what has been done so far has arrived, past latency, rates, budgets and reconnects. */
  async settle(): Promise<void> {
    const { world } = this;
    let lastActivity = "";
    for (let quiet = 0, ticks = 0; quiet < this.ticksToArrive() && ticks < MAX_WAIT_SECONDS * world.tickRate; ticks++) {
      await letPromisesRun();
      await this.stepAsInRealTime();
      const activity = this.clients.map(({ replica }) => `${replica.scene.sequence} ${replica.core.isLoading}`).join();
      quiet = activity !== lastActivity || this.joined.some((client) => this.isCatchingUp(client)) ? 0 : quiet + 1;
      lastActivity = activity;
    }
    await letPromisesRun();
  }

  /** Steps until a promise, such as a call's, has settled, and gives its outcome. */
  async until<T>(promise: Promise<T>, waitsForRealTime: () => boolean = () => false): Promise<T> {
    let isPending = true;
    const outcome = Promise.resolve(promise).finally(() => (isPending = false));
    outcome.catch(() => {});
    for (let ticks = 0; ; ticks++) {
      await letPromisesRun();
      if (!isPending) return outcome;
      if (ticks > MAX_WAIT_SECONDS * this.world.tickRate)
        throw new Error(`The promise was still pending after ${MAX_WAIT_SECONDS} virtual seconds`);
      if (waitsForRealTime()) await new Promise((resolve) => realSetTimeout(resolve, 1));
      await this.stepAsInRealTime();
    }
  }

  /** Throws, naming the entities and fields, unless every replica holds what its peer may see. */
  assertConverged(): void {
    const differences = findDifferences(
      this.world,
      this.clients.map(({ replica }) => replica),
    );
    if (differences.length === 0) return;
    const more = differences.length > MAX_LISTED ? [`and ${differences.length - MAX_LISTED} more`] : [];
    throw new Error(["The replicas have not converged:", ...differences.slice(0, MAX_LISTED), ...more].join("\n  "));
  }

  /** An async handler goes on as soon as its call arrives, not after the next tick. */
  private async stepAsInRealTime(): Promise<void> {
    this.clock.advanceTo(this.nextTickAt);
    await letPromisesRun();
    this.step();
  }

  private isCatchingUp(client: TestClient<Data, SceneData>): boolean {
    const { replica, isStalled, isOffline } = client;
    if (hasLeft(client) || isStalled || replica.core.heldFrames) return false;
    const session = this.world.core.sessions.get(replica.peerId ?? 0);
    return (
      isOffline ||
      replica.connection.status !== "connected" ||
      !session ||
      session.wasTrimmed ||
      session.channel.isCongested
    );
  }

  // A client's write goes up, a correction comes down, and the answer to that goes round again.
  private ticksToArrive(): number {
    const { world } = this;
    const delay = Math.max(0, ...this.clients.map(({ latency, jitter }) => latency + 2 * jitter));
    const period = Math.max(0, ...world.core.tables.map(({ capture }) => capture.longestWait));
    return 2 * (Math.ceil(delay * world.tickRate) + period) + 2;
  }
}
