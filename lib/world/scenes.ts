import { BehaviorSubject, type Observable } from "rxjs";
import { respond } from "../protocol/calls.js";
import type { Message } from "../protocol/message.js";
import { type Entity, nameOf } from "../state/entity.js";
import { Refusal } from "../state/errors.js";
import { IdMap } from "../state/id-map.js";
import { isKeyedId } from "../state/ids.js";
import {
  found,
  NO_SCENE,
  type RegisterOptions,
  type Registration,
  type Scene,
  type SceneArguments,
  SceneKeys,
} from "../state/scene.js";
import { LOAD_STATES, type SceneLoad, SceneProgress } from "../state/scene-progress.js";
import type { SpawnOptions } from "../state/side.js";
import type { WorldCore } from "./core.js";
import type { Session } from "./session.js";

/** The world's scenes. Reach it as `world.scenes`. */
export interface WorldScenes<SceneData = unknown> {
  readonly current: Scene<SceneData | undefined>;
  /** The current scene, and each later one. */
  readonly current$: Observable<Scene<SceneData | undefined>>;
  readonly loaded$: Observable<SceneLoad>;
  /** Ends the current scene, with its entities, and has every replica load this one. */
  change(index: number, ...data: SceneArguments<SceneData>): Scene<SceneData>;
  /** Spawns an instance that the level created, under a key that is the same on every side. */
  register<E extends Entity>(
    key: string,
    instance: E,
    options?: RegisterOptions & Omit<SpawnOptions, "persistent">,
  ): Registration<E>;
  /** Resolves when every peer has loaded. Rejects if one fails, the scene changes or `timeout` seconds pass. */
  whenLoaded(timeout?: number): Promise<void>;
}

const NO_OPTIONS: RegisterOptions & SpawnOptions = {};

/** What one peer has been told. */
interface Told {
  sequence: number;
  /** How many of the destroyed objects. Infinity once it needs no more. */
  destroyed: number;
  progressVersion: number;
}

export class Scenes {
  /** The value of `scenes`, whose getter is too slow to call for each object of a level. */
  current = NO_SCENE;
  readonly current$: Observable<Scene>;
  readonly loaded$: Observable<SceneLoad>;
  private readonly scenes = new BehaviorSubject(NO_SCENE);
  private readonly progress: SceneProgress;
  private readonly keys = new SceneKeys();
  private readonly globals = new Set<number>();
  private readonly told = new Map<Session, Told>();
  private destroyed: number[] = [];
  private readonly destroyedIds = new IdMap<true>();
  private announcement: Message | undefined;
  private isChanging = false;
  private hasTakenOffers = false;

  constructor(private readonly core: WorldCore) {
    const { errors } = core.store;
    const { loaded, changeScene } = core.catalog.messages;
    this.current$ = errors.guardState(this.scenes);
    this.progress = new SceneProgress(core.settings.clock);
    this.loaded$ = errors.guard(this.progress.loads);
    core.dispatcher.on(loaded, ({ sequence, failure }, session) => {
      if (sequence === this.current.sequence) this.finish(session, failure ?? undefined);
    });
    core.dispatcher.on(changeScene, ({ call, sequence, index, data }, session) => {
      respond(session, call, undefined, () => {
        if (!core.settings.masterChangesScenes) throw new Refusal("the world does not have masterChangesScenes");
        if (session !== core.roster.master) throw new Refusal("only the master client may change the scene");
        if (sequence !== this.current.sequence) throw new Refusal("the scene has changed since");
        this.change(index, data);
      });
    });
  }

  change(index: number, data?: unknown): Scene {
    const { core } = this;
    core.requireUnlocked("change the scene");
    if (this.isChanging) throw new Error("The scene cannot change while the last one is still ending");
    core.catalog.requireSceneData(data);
    const scene = { sequence: this.current.sequence + 1, index, data };
    this.announcement = core.catalog.messages.scene.create(scene, core.store);
    this.endScene();
    this.destroyed = [];
    this.destroyedIds.clear();
    this.keys.beginScene(scene.sequence);
    this.progress.begin(scene.sequence, core.sessions.keys());
    this.scenes.next((this.current = scene));
    for (const session of core.roster.list) if (!session.hello.loadsScenes) this.finish(session, undefined);
    return scene;
  }

  register<E extends Entity>(key: string, instance: E, options = NO_OPTIONS): Registration<E> {
    const { store, population, tables } = this.core;
    const { global = false, owner, parent } = options;
    const table = store.tableOfInstance(instance);
    if (!global && this.current.sequence === 0)
      throw new Error(`There is no scene to register "${key}" in: call scenes.change first`);
    if (instance.net.row >= 0 && !instance.net.isSpawned) {
      throw new Error(`The instance for "${key}" despawned in this tick, as ${nameOf(instance)}: register a new one`);
    }
    if (global && parent && population.isSceneBound(parent))
      throw new Error(`"${key}" cannot be global, as it would end with the scene of its parent, ${nameOf(parent)}`);
    const id = this.keys.claim(key, instance, global);
    if (this.destroyedIds.has(id)) return { outcome: "destroyed", entity: instance };
    // A key that is new here is otherwise new to the world, and many games never need the index of ids.
    const live = global || this.hasTakenOffers ? store.find(id) : undefined;
    if (live) return found(key, instance, table, live, store);
    if (global) this.globals.add(id);
    population.spawn(instance, tables[table.type.index], { owner, parent, id, persistent: global });
    return { outcome: "created", entity: instance };
  }

  whenLoaded(timeout?: number): Promise<void> {
    return this.progress.whenLoaded(timeout);
  }

  /** The master client has registered an object first. */
  onOffered(id: number, isGlobal: boolean): void {
    this.hasTakenOffers = true;
    if (isGlobal) this.globals.add(id);
  }

  isGlobal({ net }: Entity): boolean {
    return this.globals.size > 0 && this.globals.has(net.id);
  }

  /** Whether an object with this id is there, or was in this scene. */
  knows(id: number): boolean {
    return this.destroyedIds.has(id) || this.core.store.find(id) !== undefined;
  }

  isLoading({ id }: Session): boolean {
    return this.current.sequence > 0 && this.progress.states.get(id) !== "loaded";
  }

  welcome(session: Session): void {
    this.told.set(session, { sequence: 0, destroyed: Infinity, progressVersion: -1 });
    this.progress.add(session.id);
  }

  forget(session: Session): void {
    this.told.delete(session);
    this.progress.remove(session.id);
  }

  onDespawned({ net: { id } }: Entity, reason: string): void {
    if (reason === "scene" || !isKeyedId(id)) return;
    this.destroyed.push(id);
    this.destroyedIds.add(id, true);
  }

  /** What a peer's frame must say of the scene, ahead of its other messages. */
  announce(session: Session, messages: Message[]): void {
    const { sequence } = this.current;
    if (sequence === 0) return;
    const { catalog, settings, roster } = this.core;
    const { progress } = this;
    const told = this.told.get(session)!;
    if (settings.masterChangesScenes && session === roster.master && told.progressVersion !== progress.version) {
      messages.unshift(
        catalog.messages.progress.create(
          [...progress.states].flatMap(([id, state]) => [id, LOAD_STATES.indexOf(state)]),
        ),
      );
      told.progressVersion = progress.version;
    }
    if (told.sequence !== sequence) told.destroyed = 0;
    if (told.destroyed < this.destroyed.length) {
      messages.unshift(catalog.messages.destroyed.create(this.destroyed.slice(told.destroyed)));
      told.destroyed = this.destroyed.length;
    }
    if (told.sequence !== sequence) messages.unshift(this.announcement!);
    told.sequence = sequence;
    // From here on, the peer hears of a despawn only if it may see the object.
    if (!this.isLoading(session) && !session.outbox.isCatchingUp) told.destroyed = Infinity;
  }

  /** A peer with no loader has loaded as soon as it is there. */
  onJoined(session: Session): void {
    if (!session.hello.loadsScenes) this.finish(session, undefined);
  }

  private endScene(): void {
    const { tables, population } = this.core;
    this.isChanging = true;
    // A hook may spawn into the scene that is ending, so this goes on until none is left.
    for (let isLeft = true, rounds = 0; isLeft && rounds < 100; rounds++) {
      isLeft = false;
      for (const { table, sceneBound } of tables) {
        sceneBound.forEach((row) => {
          if (!table.alive.has(row)) return;
          isLeft = true;
          population.despawn(table.entities[row]!, "scene");
        });
      }
    }
    this.isChanging = false;
  }

  private finish(session: Session, failure: string | undefined): void {
    const { catalog, store } = this.core;
    const load = this.progress.finish(session.id, failure);
    if (load?.error) store.report(load.error);
    else if (load) session.outbox.pushWhenCaughtUp(catalog.messages.sceneSent.create(load.sequence));
  }
}
