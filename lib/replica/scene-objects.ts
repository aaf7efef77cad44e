import type { Entity } from "../state/entity.js";
import { IdMap } from "../state/id-map.js";
import { found, type RegisterOptions, type Registration, SceneKeys, wrongClass } from "../state/scene.js";
import type { Table } from "../state/table.js";
import type { ReplicaCore } from "./core.js";

/** The instances that a replica's level created, by the ids that their keys give. */
export class SceneObjects {
  private keys = new SceneKeys();
  private readonly instances = new IdMap<Entity>();

  constructor(
    private readonly core: ReplicaCore,
    private readonly onDestroyed: (instance: Entity) => void,
  ) {
    core.instanceFor = (id, table) => this.instanceFor(id, table);
    core.observers.add({
      onClosed: () => {
        this.keys = new SceneKeys();
        this.instances.clear();
      },
    });
    // The instance stays bound, as a playback can go back, and the world can refuse a despawn.
    core.scene.destructions.subscribe((id) => this.tellOf(id));
    // The last master may have left before it had offered the level's objects.
    core.store.masterIds.subscribe(() => {
      for (const id of this.instances.keys())
        if (!core.scene.destroyed.has(id)) void this.offer(id, this.instances.get(id)!);
    });
  }

  beginScene(sequence: number): void {
    const globals = this.keys.globalIds.map((id) => ({ id, instance: this.instances.get(id) }));
    this.instances.clear();
    for (const { id, instance } of globals) if (instance) this.instances.add(id, instance);
    this.keys.beginScene(sequence);
  }

  register<E extends Entity>(key: string, instance: E, options?: RegisterOptions): Promise<Registration<E>> {
    const { store, scene, mirror } = this.core;
    const global = options?.global ?? false;
    const table = store.tableOfInstance(instance);
    if (!global && scene.sequence === 0)
      throw new Error(`There is no scene to register "${key}" in: do it in the loader`);
    const id = this.keys.claim(key, instance, global);

    const live = mirror.has(id) ? store.find(id) : undefined;
    if (live) return Promise.resolve(found(key, instance, table, live, store));
    // A global key may be registered again, and its latest instance counts.
    if (global) this.instances.delete(id);
    this.instances.add(id, instance);
    if (!scene.destroyed.has(id))
      return this.offer(id, instance) ?? Promise.resolve({ outcome: "found", entity: instance });
    // Not at once: the level may show the instance only after it has registered it.
    queueMicrotask(() => scene.destroyed.has(id) && this.tellOf(id));
    return Promise.resolve({ outcome: "destroyed", entity: instance });
  }

  private tellOf(destroyedId: number): void {
    const instance = this.instances.get(destroyedId);
    if (instance) this.core.run(() => this.onDestroyed(instance));
  }

  /** In shared mode, the master client fills the network state of an object that has none yet. */
  private offer<E extends Entity>(id: number, instance: E): Promise<Registration<E>> | undefined {
    const { store, authoring, peerId } = this.core;
    const isMaster = authoring !== undefined && peerId !== undefined && peerId === store.masterIds.value;
    return isMaster && instance.net.id !== id
      ? authoring.offer(instance, id, this.keys.keyOf(id)!, this.keys.globalIds.includes(id))
      : undefined;
  }

  private instanceFor(id: number, table: Table): Entity | undefined {
    this.core.scene.destroyed.delete(id);
    const instance = this.instances.get(id);
    if (!instance || instance.constructor === table.type.Class) return instance;
    const { store } = this.core;
    store.report(wrongClass(this.keys.keyOf(id)!, store.tableOfInstance(instance), table));
    this.instances.delete(id);
    return undefined;
  }
}
