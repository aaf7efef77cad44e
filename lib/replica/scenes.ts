import { BehaviorSubject, type Observable, Subject } from "rxjs";
import { CallError } from "../protocol/calls.js";
import { type OUTCOMES, reasonText } from "../protocol/catalog.js";
import type { Entity } from "../state/entity.js";
import { toError } from "../state/errors.js";
import type { DespawnReason } from "../state/events.js";
import { isKeyedId } from "../state/ids.js";
import { type LoadState, type SceneLoad, SceneProgress } from "../state/scene-progress.js";
import {
  found,
  NO_SCENE,
  type RegisterOptions,
  type Registration,
  type Scene,
  type SceneArguments,
  SceneKeys,
  wrongClass,
} from "../state/scene.js";
import type { Table } from "../state/table.js";
import type { ReplicaCore } from "./core.js";

type Register = <E extends Entity>(key: string, instance: E, options?: RegisterOptions) => Promise<Registration<E>>;

export interface LoadContext {
  /** Aborts when a newer scene, or the end of the connection, makes this load pointless. */
  readonly signal: AbortSignal;
  /** Binds an instance that the level created to the scene object with this key. */
  readonly register: Register;
}

export type SceneLoader<SceneData> = (scene: Scene<SceneData>, context: LoadContext) => unknown;

/** "ready" is loaded, with the scene's entities here. */
export type SceneStatus = "loading" | "ready" | "failed";

/** A replica's scenes. Reach it as `replica.scenes`. */
export interface ReplicaScenes<SceneData = unknown> {
  readonly current: Scene<SceneData | undefined>;
  /** The current scene, and each later one, as soon as the world has changed to it. */
  readonly current$: Observable<Scene<SceneData | undefined>>;
  readonly status: SceneStatus;
  readonly status$: Observable<SceneStatus>;
  /** Each registered instance whose object turns out to be destroyed, or is seen to be. */
  readonly destroyed$: Observable<Entity>;
  /** As the loader's `register`, for the current scene. */
  readonly register: Register;
  /** These three are the master client's, in a world with `masterChangesScenes`. */
  change(index: number, ...data: SceneArguments<SceneData>): Promise<void>;
  readonly loaded$: Observable<SceneLoad>;
  whenLoaded(timeout?: number): Promise<void>;
}

type Outcome = Registration<Entity>["outcome"];

export class Scenes {
  readonly current$: Observable<Scene>;
  readonly status$: Observable<SceneStatus>;
  readonly destroyed$: Observable<Entity>;
  readonly loaded$: Observable<SceneLoad>;
  private readonly scenes = new BehaviorSubject(NO_SCENE);
  private readonly statuses = new BehaviorSubject<SceneStatus>("ready");
  private readonly destructions = new Subject<Entity>();
  private readonly progress: SceneProgress;
  private keys = new SceneKeys();
  private instances = new Map<number, Entity>();
  readonly destroyed = new Set<number>();
  private readonly offers = new Map<number, { resolve(outcome: Outcome): void; reject(error: Error): void }>();
  private newlyDestroyed: Entity[] = [];
  private loading: AbortController | undefined;
  private isLoadDue = false;
  private lastLoaded = 0;
  private hasProgress = false;

  constructor(
    private readonly core: ReplicaCore,
    private readonly loader: SceneLoader<unknown> | undefined,
  ) {
    const { errors, masterIds } = core.store;
    const { scene, destroyed, progress, sceneSent } = core.catalog.messages;
    this.progress = new SceneProgress(core.clock);
    this.current$ = errors.guard(this.scenes);
    this.status$ = errors.guard(this.statuses);
    this.destroyed$ = errors.guard(this.destructions);
    this.loaded$ = errors.guard(this.progress.loads);
    core.notices.on(scene, (next) => next.sequence > this.current.sequence && this.begin(next));
    core.notices.on(destroyed, (ids) => ids.forEach((id) => this.markDestroyed(id)));
    core.notices.on(progress, (states) => this.copyProgress(states));
    core.conclusions.on(sceneSent, (sequence) => sequence === this.current.sequence && this.statuses.next("ready"));
    // The last master may have left before it had offered the level's objects.
    masterIds.subscribe(() => this.instances.forEach((instance, id) => this.offer(id, instance)?.catch(() => {})));
  }

  get current(): Scene {
    return this.scenes.value;
  }

  get status(): SceneStatus {
    return this.statuses.value;
  }

  /** The loader has yet to finish with the current scene. */
  get isLoading(): boolean {
    return this.loader !== undefined && this.lastLoaded !== this.current.sequence;
  }

  readonly register: Register = (key, instance, { global = false } = {}) => {
    const { store } = this.core;
    const table = store.tableOfInstance(instance);
    if (!global && this.current.sequence === 0)
      throw new Error(`There is no scene to register "${key}" in: do it in loadScene`);
    const id = this.keys.claim(key, instance, global);
    if (this.destroyed.has(id)) return Promise.resolve({ outcome: "destroyed", entity: instance });
    const live = this.core.mirror.has(id) ? store.find(id) : undefined;
    if (live) return Promise.resolve(found(key, instance, table, live, store));
    this.instances.set(id, instance);
    const offer = this.offer(id, instance);
    return offer
      ? offer.then((outcome) => ({ outcome, entity: instance }))
      : Promise.resolve({ outcome: "found", entity: instance });
  };

  change(index: number, data?: unknown): Promise<void> {
    const { calls, catalog, store } = this.core;
    const { sequence } = this.current;
    return calls.request("scenes.change", (call) =>
      catalog.messages.changeScene.create({ call, sequence, index, data }, store),
    );
  }

  whenLoaded(timeout?: number): Promise<void> {
    if (this.hasProgress) return this.progress.whenLoaded(timeout);
    return Promise.reject(new Error("Only the master client of a world with masterChangesScenes knows who has loaded"));
  }

  /** The instance that was registered for an arriving entity. */
  instanceFor(id: number, table: Table): Entity | undefined {
    const instance = this.instances.size > 0 ? this.instances.get(id) : undefined;
    if (!instance || instance.constructor === table.type.Class) return instance;
    this.core.store.report(wrongClass(this.keys.keyOf(id)!, this.core.store.tableOfInstance(instance), table));
    this.instances.delete(id);
    return undefined;
  }

  onDeparted({ net: { id } }: Entity, reason: DespawnReason): void {
    if (reason === "despawned" && isKeyedId(id)) this.markDestroyed(id);
  }

  /** False if the verdict is not on an offer. */
  receiveVerdict(id: number, outcome: Exclude<(typeof OUTCOMES)[number], "kept">, reason: string): boolean {
    const offer = this.offers.get(id);
    this.offers.delete(id);
    if (outcome === "refused")
      offer?.reject(new CallError("refused", `The world refused "${this.keys.keyOf(id)}": ${reason}`));
    else offer?.resolve(outcome);
    return offer !== undefined;
  }

  /** Call when a frame's streams have emitted, so that the old scene has gone before the new one loads. */
  afterFrame(): void {
    if (this.newlyDestroyed.length > 0)
      for (const entity of this.newlyDestroyed.splice(0)) this.destructions.next(entity);
    if (!this.isLoadDue) return;
    this.isLoadDue = false;
    if (this.loader) void this.load(this.loader, this.current, (this.loading = new AbortController()).signal);
  }

  clear(): void {
    this.keys = new SceneKeys();
    this.hasProgress = false;
    this.lastLoaded = 0;
    if (this.current.sequence > 0) this.begin(NO_SCENE);
    this.instances.clear();
    this.dropOffers("the connection closed");
  }

  private begin(scene: Scene): void {
    this.loading?.abort();
    this.isLoadDue = scene.sequence > 0;
    this.instances = new Map([...this.instances].filter(([id]) => this.keys.isGlobal(id)));
    this.destroyed.clear();
    this.keys.beginScene(scene.sequence);
    this.progress.begin(scene.sequence, []);
    this.statuses.next(scene.sequence > 0 ? "loading" : "ready");
    this.scenes.next(scene);
  }

  private async load(loader: SceneLoader<unknown>, scene: Scene, signal: AbortSignal): Promise<void> {
    const { uplink, catalog, store } = this.core;
    const register: Register = (key, instance, options) => {
      signal.throwIfAborted();
      const registration = this.register(key, instance, options);
      // A loader need not await each one.
      if (this.offers.size > 0) registration.catch((error: unknown) => signal.aborted || store.report(error));
      return registration;
    };
    let failure: string | undefined;
    try {
      await loader(scene, { signal, register });
    } catch (cause) {
      if (signal.aborted) return;
      failure = reasonText(toError(cause).message);
      store.report(new Error(`Scene ${scene.sequence} failed to load: ${failure}`, { cause }));
      this.statuses.next("failed");
    }
    if (signal.aborted) return;
    this.lastLoaded = scene.sequence;
    uplink.send(catalog.messages.loaded.create({ sequence: scene.sequence, failure }));
  }

  /** In shared mode, the master client fills the network state of an object that has none yet. */
  private offer(id: number, instance: Entity): Promise<Outcome> | undefined {
    const { store, uplink, authoring, peerId } = this.core;
    if (peerId === undefined || peerId !== store.masterIds.value || instance.net.id === id || this.offers.has(id))
      return undefined;
    const { type, blueprint } = store.tableOfInstance(instance);
    if (blueprint.options.authority !== "owner") return undefined;
    const outgoing = uplink.tableOf(type);
    outgoing.end(outgoing.add(instance, id), "hidden");
    authoring.announce(id, this.keys.isGlobal(id));
    return new Promise((resolve, reject) => this.offers.set(id, { resolve, reject }));
  }

  private dropOffers(reason: string): void {
    for (const offer of this.offers.values()) offer.reject(new CallError("disconnected", reason));
    this.offers.clear();
  }

  private markDestroyed(id: number): void {
    const instance = this.instances.get(id);
    this.destroyed.add(id);
    if (instance && this.instances.delete(id)) this.newlyDestroyed.push(instance);
  }

  private copyProgress(states: Map<number, LoadState>): void {
    const { progress } = this;
    this.hasProgress = true;
    for (const peerId of states.keys()) progress.add(peerId);
    for (const [peerId, state] of states)
      if (state !== "loading") progress.finish(peerId, state === "failed" ? "its loader threw" : undefined);
    for (const peerId of Array.from(progress.states.keys())) if (!states.has(peerId)) progress.remove(peerId);
  }
}
