import type { Field } from "../schema/blueprint.js";
import { requireArgument, type Scope } from "../schema/field-type.js";
import { assign, unshareFields, valueOf } from "./assign.js";
import { Entity, nameOf } from "./entity.js";
import { IdMap } from "./id-map.js";
import { GLOBAL_SEQUENCE, keyedId } from "./ids.js";
import type { Table } from "./table.js";

export interface Scene<Data = unknown> {
  /** Starts at 0, which is no scene, and grows by one with each change. */
  readonly sequence: number;
  /** The game's own number for the scene. */
  readonly index: number;
  readonly data: Data;
}

export type SceneArguments<Data> = unknown extends Data ? [data?: Data] : [data: Data];

export const NO_SCENE: Scene = { sequence: 0, index: 0, data: undefined };

export interface Registration<E extends Entity> {
  /**
   * "created": the network state was filled from this instance. "found": the instance is filled
   * from the network. "destroyed": the object is gone, so do not show it.
   */
  readonly outcome: "created" | "found" | "destroyed";
  /** The instance that stays current: the given one, unless this side had one for the key already. */
  readonly entity: E;
}

export interface RegisterOptions {
  /** One instance for the key, which keeps its state across scenes. */
  readonly global?: boolean;
}

/** The keys that one side registered, which catches repeats and collisions. */
export class SceneKeys {
  private readonly sceneKeys = new IdMap<string>();
  private readonly globalKeys = new IdMap<string>();
  private sequence = 0;

  beginScene(sequence: number): void {
    this.sequence = sequence;
    this.sceneKeys.clear();
  }

  /** Returns the key's id. A global key may be claimed again. */
  claim(key: string, instance: Entity, isGlobal: boolean): number {
    requireArgument(typeof key === "string" && instance instanceof Entity, "register needs a string key and an entity");
    const id = keyedId(key, isGlobal ? GLOBAL_SEQUENCE : this.sequence);
    if (instance.net.isSpawned && instance.net.id !== id) {
      throw new Error(`The instance for "${key}" is already spawned, as ${nameOf(instance)}`);
    }
    const holder = isGlobal
      ? (this.sceneKeys.get(id) ?? this.globalKeys.add(id, key))
      : (this.globalKeys.get(id) ?? this.sceneKeys.add(id, key));
    if (holder !== undefined && holder !== key) {
      throw new Error(`The keys "${holder}" and "${key}" give the same id: rename one of them`);
    }
    if (holder !== undefined && !isGlobal) throw new Error(`The key "${key}" is registered twice in this scene`);
    return id;
  }

  keyOf(id: number): string | undefined {
    return this.sceneKeys.get(id) ?? this.globalKeys.get(id);
  }

  get globalIds(): number[] {
    return this.globalKeys.keys();
  }
}

export function wrongClass(key: string, given: Table, actual: Table): Error {
  return new TypeError(
    `The key "${key}" is a ${actual.type.key} on the network, but was registered as a ${given.type.key}`,
  );
}

/** The registration of a key that is live on this side already. */
export function found<E extends Entity>(
  key: string,
  instance: E,
  table: Table,
  live: Entity,
  scope: Scope,
): Registration<E> {
  if (live.net.table !== table) throw wrongClass(key, table, live.net.table);
  if (live !== instance) {
    unshareFields(instance, table.blueprint, false);
    for (const field of table.blueprint.stateFields) copyField(live, instance, field, scope);
  }
  return { outcome: "found", entity: live as E };
}

function copyField(from: Entity, to: Entity, field: Field, scope: Scope): void {
  const cells = field.form === "getter" ? undefined : field.type.flatten(valueOf(from, field), scope);
  if (cells) assign(to, field, cells, scope);
}
