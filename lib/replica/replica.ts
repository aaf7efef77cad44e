import type { Observable } from "rxjs";
import type { EventType } from "../protocol/catalog.js";
import type { Writable } from "../schema/field-type.js";
import { type Entity, nameOf } from "../state/entity.js";
import type { CaptureRow } from "../state/home.js";
import type { Scene } from "../state/scene.js";
import { type Init, initialize, Side, type SpawnOptions } from "../state/side.js";
import type { Store } from "../state/store.js";
import type { ConnectionState, Target } from "./connection.js";
import { ReplicaCore, type ReplicaOptions } from "./core.js";

/** One client's mirror of a world. It applies each frame as it arrives. */
export class Replica<SceneData = unknown> extends Side {
  /** @internal */
  readonly core: ReplicaCore;
  /** @internal */
  readonly store: Store;
  /** The current scene, and each later one, as soon as the world has changed to it. */
  readonly scene$: Observable<Scene<SceneData | undefined>>;
  /** The connection's state now, and each time that it changes. */
  readonly connection$: Observable<ConnectionState>;

  constructor(options: ReplicaOptions<SceneData>) {
    super();
    this.core = new ReplicaCore(this, options as ReplicaOptions);
    this.store = this.core.store;
    this.scene$ = this.store.errors.guardState(this.core.scene.scenes) as Observable<Scene<SceneData>>;
    this.connection$ = this.store.errors.guardState(this.core.connection.states);
  }

  /** This client's id in the world, while it is connected. */
  get peerId(): number | undefined {
    return this.core.peerId;
  }

  get scene(): Scene<SceneData | undefined> {
    return this.core.scene.scenes.value as Scene<SceneData>;
  }

  get connection(): ConnectionState {
    return this.core.connection.states.value;
  }

  /** In seconds, once it is measured. */
  get roundTripTime(): number | undefined {
    const milliseconds = this.core.connection.channel?.roundTripTime;
    return milliseconds === undefined ? undefined : milliseconds / 1000;
  }

  /**
   * Resolves once everything that this client could see on joining has arrived, so the world must
   * tick. `auth` is any JSON, and goes to the world's `authenticate`.
   */
  connect(target: Target, { auth }: { readonly auth?: unknown } = {}): Promise<void> {
    return this.core.connection.connect(target, { auth, loadsScenes: this.core.instanceFor !== undefined });
  }

  /** Sends what is pending, and leaves for good. Every entity despawns, with the reason "disconnected". */
  close(): void {
    this.core.uplink.sendLast();
    this.core.connection.close("the client left");
  }

  /** Stops updates, and keeps the link alive. */
  pause(): void {
    if (this.core.heldFrames) return;
    this.core.heldFrames = [];
    this.#hold(true);
  }

  /** Catches up with the current state. */
  resume(): void {
    const frames = this.core.heldFrames;
    if (!frames) return;
    this.core.heldFrames = undefined;
    for (const frame of frames) this.core.onFrame(frame);
    if (!this.core.heldFrames) this.#hold(false);
  }

  spawn<E extends Entity>(Class: new () => E, init?: NoInfer<Init<E>>, options: SpawnOptions = {}): E {
    const table = this.store.tableOf(Class);
    if (!table.blueprint.isShared)
      throw new Error(
        `This replica has no authority to spawn a ${table.type.key}: only the world may, unless the class has ownerAuthority`,
      );
    return this.core.authoring!.spawn<E>(table, options, (entity) => initialize(entity, init));
  }

  despawn(entity: Entity): void {
    this.store.requireOwn(entity);
    if (!entity.net.isSpawned) return;
    this.#authored(entity, "despawn");
    this.core.authoring!.despawn(entity);
  }

  sync(entity: Entity, { force = false } = {}): void {
    this.store.requireOwn(entity);
    const authored = this.#authored(entity, "sync");
    authored.capture.flush(authored.row, force);
    this.core.uplink.hurry();
  }

  /** The events of this type that the world sends. */
  on<T>(event: EventType<T>): Observable<T> {
    return this.core.calls.on(event) as Observable<T>;
  }

  /** Sends an event to the world. */
  emit<T>(event: EventType<T>, payload: NoInfer<Writable<T>>): void {
    this.core.calls.emit(event, payload);
  }

  #authored(entity: Entity, action: string): CaptureRow {
    const authored = this.core.captureOf(entity);
    if (!authored) throw new Error(`This replica has no authority over ${nameOf(entity)}, so it cannot ${action} it`);
    return authored;
  }

  #hold(isHeld: boolean): void {
    if (this.peerId !== undefined) this.core.uplink.send(this.core.catalog.messages.hold.create(isHeld));
  }
}
