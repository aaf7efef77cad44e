import { Net } from "./net.js";

/** The base of every replicated class. It takes only these four names, and needs no world. */
export class Entity {
  /** The entity's identity and authority on the network. */
  readonly net: Net = new Net(this);

  /** Runs on every side once the entity is there, with its fields set. */
  onSpawned(): void {}

  /** Runs once a tick where the entity is simulated. `dt` is a tick's length in seconds. */
  fixedUpdate(_dt: number): void {}

  /** Runs on every side once the entity is gone. */
  onDespawned(): void {}
}

export type EntityClass<E extends Entity = Entity> = abstract new () => E;

export type Callable = (...args: never[]) => unknown;

/** The names of an entity's data members. */
export type FieldName<E> = {
  [K in keyof E & string]: K extends "net" ? never : E[K] extends Callable ? never : K;
}[keyof E & string];

export type MethodName<E> = { [K in keyof E & string]: E[K] extends Callable ? K : never }[keyof E & string];

export function nameOf({ net }: Entity): string {
  return `${net.type} #${net.id}`;
}
