import type { Snapshot } from "../schema/field-type.js";
import { type Meta, NO_META } from "../schema/meta.js";
import { periodOf, type SyncUnit } from "../schema/options.js";
import { rateProblem } from "../schema/validation.js";
import type { Entity, FieldName } from "./entity.js";
import type { CaptureRow, Home } from "./home.js";
import type { Side } from "./side.js";
import type { Table } from "./table.js";

const NO_ROW = -1;

/** An entity's place on the network. With no world, the entity is its own authority. */
export class Net {
  // Private fields keep the world out of logs, JSON and deep comparisons of entities.
  #table: Table | undefined = undefined;
  #row = NO_ROW;
  readonly #entity: Entity;
  // Not 0: a field that only ever holds numbers gives each a box of its own, once one id is large.
  #id: number | undefined = undefined;
  #meta = NO_META;

  /** @internal */
  constructor(entity: Entity) {
    this.#entity = entity;
  }

  /** The same on every side, and never given to another entity. It is 0 before a spawn. */
  get id(): number {
    return this.#id ?? 0;
  }

  /** The key of the entity's class in `types`. */
  get type(): string {
    return this.#table?.type.key ?? this.#entity.constructor.name;
  }

  get ownerId(): number | undefined {
    return this.#meta.ownerId || undefined;
  }

  get isSpawned(): boolean {
    return this.#row !== NO_ROW && this.#table!.alive.has(this.#row);
  }

  /** Whether writes made here are the true state. */
  get hasStateAuthority(): boolean {
    return this.home?.hasStateAuthority(this.#entity) ?? true;
  }

  /** Whether this side is the client that owns the entity. */
  get hasInputAuthority(): boolean {
    return this.home?.hasInputAuthority(this.#entity) ?? true;
  }

  /** The tick that the entity is at. An owner that simulates it is ahead of its replica. */
  get tick(): number {
    return this.home?.tickOf(this.#entity) ?? 0;
  }

  /** True while prediction runs a tick again. Skip sounds and other effects then. */
  get isReplaying(): boolean {
    return this.home?.isReplaying ?? false;
  }

  /** The world or replica that the entity lives in. */
  get world(): Side | undefined {
    return this.home?.side;
  }

  /** The entity that this sub-object is attached to, or was when they despawned. */
  get parent(): Entity | undefined {
    return this.#meta.parentId === 0 ? undefined : this.world?.store.parentOf(this.#entity);
  }

  get children(): Entity[] {
    return [...(this.world?.store.childrenOf(this.#entity) ?? [])];
  }

  /** Has a `manual` field, or all of them, compared at the entity's next sync. */
  markDirty(field?: string): void {
    // A game calls this right after its writes. The less it does, the more of those overlap in memory.
    const dirty = this.#table?.dirty;
    if (dirty !== undefined && field === undefined && this.#row !== NO_ROW) return dirty.add(this.#row);
    const marked = field === undefined ? undefined : this.#table?.blueprint.field(field);
    const place = captureOf(this, this.#entity);
    place?.capture.markDirty(place.row, marked);
  }

  despawn(): void {
    this.world?.despawn(this.#entity);
  }

  /** Overrides the class's rate for this entity. With no arguments, goes back to it. */
  setRate(frequency?: number, unit?: SyncUnit): void {
    const problem = rateProblem({ frequency, unit });
    if (problem) throw new TypeError(`The rate of ${this.type} ${problem}`);
    if (!captureOf(this, this.#entity)) return;
    this.updateMeta({ period: frequency ? periodOf({ frequency, unit }, this.world!.tickRate) : 0 });
  }

  /** Holds back this entity's updates until `resume`. */
  pause(): void {
    const place = captureOf(this, this.#entity);
    place?.capture.paused.add(place.row);
  }

  resume(): void {
    const place = captureOf(this, this.#entity);
    place?.capture.paused.delete(place.row);
  }

  /** Marks this tick's movement as a jump, which rendering never smooths. */
  teleport(): void {
    this.updateMeta({ teleports: (this.#meta.teleports + 1) & 0xff });
    const place = captureOf(this, this.#entity);
    place?.capture.flush(place.row);
  }

  /** On a client, asks to own the entity. The class's `takeover` decides. */
  requestOwnership(): Promise<void> {
    return this.home?.changeOwner(this.#entity, "request", 0) ?? Promise.resolve();
  }

  /** Gives the entity to another peer. */
  transferOwnership(peerId: number): Promise<void> {
    return this.home?.changeOwner(this.#entity, "transfer", peerId) ?? Promise.resolve();
  }

  /** Leaves the entity without an owner. */
  releaseOwnership(): Promise<void> {
    return this.transferOwnership(0);
  }

  /** Another entity's field as this entity's owner saw it, when giving the current input. */
  seen<E extends Entity, K extends FieldName<E>>(target: E, field: K): Snapshot<E[K]> {
    return (this.home ? this.home.seen(this.#entity, target, field) : target[field]) as Snapshot<E[K]>;
  }

  /** Also keeps Vue from wrapping this object in a proxy, which private fields would not survive. */
  get [Symbol.toStringTag](): string {
    return "Net";
  }

  /** @internal */
  get table(): Table {
    return this.#table!;
  }

  /** @internal */
  get row(): number {
    return this.#row;
  }

  /** @internal */
  get home(): Home | undefined {
    return this.#table?.home;
  }

  /** @internal */
  get meta(): Meta {
    return this.#meta;
  }

  /** @internal */
  set meta(meta: Meta) {
    this.#meta = meta;
  }

  /** @internal */
  updateMeta(changes: Partial<Meta>): void {
    this.#meta = { ...this.#meta, ...changes };
    const place = captureOf(this, this.#entity);
    place?.capture.markMeta(place.row);
  }

  /** @internal */
  attach(table: Table, row: number, id: number): void {
    this.#table = table;
    this.#row = row;
    this.#id = id;
    table.entities[row] = this.#entity;
  }

  /** @internal The row is about to go to another entity. */
  detach(): void {
    this.#row = NO_ROW;
  }
}

// Not a private method, which would cost every instance a slot.
function captureOf({ row, home }: Net, entity: Entity): CaptureRow | undefined {
  return row === NO_ROW ? undefined : home?.captureOf(entity);
}
