import { runBody } from "../protocol/calls.js";
import type { Schema } from "../protocol/catalog.js";
import type { Writable } from "../schema/field-type.js";
import { snapFields } from "../state/assign.js";
import type { Entity, FieldName } from "../state/entity.js";
import { InputBuffer } from "../state/input-buffer.js";
import { type Init, initialize } from "../state/side.js";
import { World } from "../world/world.js";

export interface IsolateOptions extends Partial<Schema> {
  readonly tickRate?: number;
  /** What `net.ownerId` gives. With an owner and an `@Input`, the entity is rounded each tick, as a predicted one is. */
  readonly ownerId?: number;
}

/** A call that would have gone to clients. */
export interface SentCall {
  readonly entity: Entity;
  readonly method: string;
  readonly args: readonly unknown[];
}

/** One entity in a world of its own, with no peers and no network. */
export class Isolated<E extends Entity> {
  readonly entity: E;
  /** For what the entity spawns or looks for. List their classes in `types`. */
  readonly world: World;
  readonly sentCalls: SentCall[] = [];
  private readonly buffer: InputBuffer | undefined;

  constructor(Class: new () => E, init?: NoInfer<Init<E>>, { ownerId, types = {}, ...options }: IsolateOptions = {}) {
    const isListed = Object.values(types).includes(Class);
    this.world = new World({ ...options, types: isListed ? types : { ...types, [Class.name]: Class } });
    // There is no client to be the authority of a shared class.
    this.world.core.hasStateAuthority = () => true;
    this.world.core.call = (entity, procedure, args) => {
      if ((procedure.to ?? "authority") === "authority") return runBody(entity, procedure, args);
      this.sentCalls.push({ entity, method: procedure.name, args });
      return Promise.resolve();
    };
    this.world.core.inputs.snap = () => {
      if (ownerId && this.entity.net.isSpawned) snapFields(this.entity, this.world.store);
    };
    this.entity = this.world.spawn(Class, (entity) => {
      if (ownerId) entity.net.updateMeta({ ownerId });
      initialize(entity, init);
    });
    const { blueprint } = this.entity.net.table;
    this.buffer = blueprint.input && new InputBuffer(blueprint);
  }

  /** Sets some members of the `@Input`, as `Timeline.input` does. */
  input<K extends FieldName<E>>(field: K, changes: Partial<Writable<E[K]>>): void {
    const { type, table } = this.entity.net;
    if (table.blueprint.input?.name !== field) throw new TypeError(`${type} has no @Input named ${field}`);
    this.buffer!.push(this.buffer!.cellsFor(changes as object, `${type}.${field}`, this.world.store));
  }

  /** Runs ticks. It throws for a value that does not fit its field. */
  step(ticks = 1): void {
    for (let i = 0; i < ticks; i++) {
      this.buffer?.give(this.entity, this.buffer.take(), this.world.store);
      this.world.step();
    }
  }
}
