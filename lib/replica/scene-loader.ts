import { BehaviorSubject, type Observable, Subject } from "rxjs";
import { reasonText } from "../protocol/catalog.js";
import type { Entity } from "../state/entity.js";
import { toError } from "../state/errors.js";
import { LOAD_STATES, type SceneLoad, SceneProgress } from "../state/scene-progress.js";
import type { RegisterOptions, Registration, Scene, SceneArguments } from "../state/scene.js";
import type { ReplicaCore } from "./core.js";
import type { Replica } from "./replica.js";
import { SceneObjects } from "./scene-objects.js";

export interface LoadContext {
  /** Aborts when a newer scene, or the end of the connection, makes this load pointless. */
  readonly signal: AbortSignal;
  /** Binds an instance that the level created to the scene object with this key. */
  readonly register: <E extends Entity>(
    key: string,
    instance: E,
    options?: RegisterOptions,
  ) => Promise<Registration<E>>;
}

export type LoadScene<SceneData> = (scene: Scene<SceneData>, context: LoadContext) => unknown;

/** "ready" is loaded, with the scene's entities here. */
export type SceneStatus = "loading" | "ready" | "failed";

/** Loads each scene for a replica. Until `load` resolves, the scene's entities are held back. */
export class SceneLoader<SceneData = unknown> {
  readonly status$: Observable<SceneStatus>;
  /** Each registered instance whose object turns out to be destroyed, or is seen to be. */
  readonly destroyed$: Observable<Entity>;
  /** Who has finished loading. Only the master client hears it, in a world with `masterChangesScenes`. */
  readonly loaded$: Observable<SceneLoad>;
  readonly #core: ReplicaCore;
  readonly #load: LoadScene<unknown>;
  readonly #objects: SceneObjects;
  readonly #progress: SceneProgress;
  readonly #statuses = new BehaviorSubject<SceneStatus>("ready");
  #loading: AbortController | undefined;

  constructor(replica: Replica<SceneData>, load: LoadScene<SceneData>) {
    const core = (this.#core = replica.core);
    if (core.connection.channel || core.instanceFor)
      throw new Error("Give a replica one SceneLoader, before it connects");
    const { errors } = core.store;
    const destructions = new Subject<Entity>();
    this.#load = load as LoadScene<unknown>;
    this.#objects = new SceneObjects(core, (entity) => destructions.next(entity));
    this.#progress = new SceneProgress(core.clock);
    this.status$ = errors.guardState(this.#statuses);
    this.destroyed$ = errors.guard(destructions);
    this.loaded$ = errors.guard(this.#progress.loads);
    core.scene.scenes.subscribe((scene) => this.#begin(scene));
    core.scene.isSent.subscribe((isSent) => isSent && this.#statuses.next("ready"));
    core.scene.progress.subscribe((states) => states && this.#copyProgress(states));
  }

  get status(): SceneStatus {
    return this.#statuses.value;
  }

  /** As the loader's own `register`, for the current scene. */
  register<E extends Entity>(key: string, instance: E, options?: RegisterOptions): Promise<Registration<E>> {
    return this.#objects.register(key, instance, options);
  }

  /** As the master client, in a world with `masterChangesScenes`, changes everyone's scene. */
  change(index: number, ...[data]: SceneArguments<SceneData>): Promise<void> {
    const { calls, catalog, store, scene } = this.#core;
    catalog.requireSceneData(data);
    return calls.request("A scene change", (call) =>
      catalog.messages.changeScene.create({ call, sequence: scene.sequence, index, data }, store),
    );
  }

  /** As the master client, waits for every peer to load, as `world.scenes.whenLoaded` does. */
  whenLoaded(timeout?: number): Promise<void> {
    if (this.#core.scene.progress.value) return this.#progress.whenLoaded(timeout);
    return Promise.reject(new Error("Only the master client of a world with masterChangesScenes knows who has loaded"));
  }

  #begin(scene: Scene): void {
    const core = this.#core;
    this.#loading?.abort();
    this.#objects.beginScene(scene.sequence);
    this.#progress.begin(scene.sequence, []);
    core.isLoading = scene.sequence > 0;
    if (!core.isLoading) return;
    const { signal } = (this.#loading = new AbortController());
    this.#statuses.next("loading");
    // After this frame's streams, so that the old scene has gone before the new one loads.
    core.run(() => signal.aborted || this.#run(scene, signal));
  }

  async #run(scene: Scene, signal: AbortSignal): Promise<void> {
    const { uplink, catalog, store } = this.#core;
    const register: LoadContext["register"] = (key, instance, options) => {
      signal.throwIfAborted();
      return this.register(key, instance, options);
    };
    let failure: string | undefined;
    try {
      await this.#load(scene, { signal, register });
    } catch (cause) {
      if (signal.aborted) return;
      failure = reasonText(toError(cause).message);
      store.report(new Error(`Scene ${scene.sequence} failed to load: ${failure}`, { cause }));
      this.#statuses.next("failed");
    }
    if (signal.aborted) return;
    this.#core.isLoading = false;
    uplink.send(catalog.messages.loaded.create({ sequence: scene.sequence, failure }));
  }

  #copyProgress(numbers: readonly number[]): void {
    const progress = this.#progress;
    const states = new Map(
      numbers.flatMap((peerId, at) => (at % 2 === 0 ? [[peerId, LOAD_STATES[numbers[at + 1]]] as const] : [])),
    );
    for (const peerId of states.keys()) progress.add(peerId);
    for (const [peerId, state] of states)
      if (state !== "loading") progress.finish(peerId, state === "loaded" ? undefined : "its loader threw");
    for (const peerId of Array.from(progress.states.keys())) if (!states.has(peerId)) progress.remove(peerId);
  }
}
