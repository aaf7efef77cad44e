import { requireArgument } from "../schema/field-type.js";
import { type Entity, nameOf } from "../state/entity.js";
import type { Session } from "./session.js";
import { type Point, Viewpoint } from "./visibility/viewpoint.js";

/** The world's handle on one client. It stays the same when the client reconnects. */
export class Peer<Data = unknown> {
  readonly id: number;
  /** What `authenticate` returned. */
  readonly data: Data;
  readonly #session: Session;

  /** @internal */
  constructor(session: Session, data: Data) {
    this.id = session.id;
    this.data = data;
    this.#session = session;
  }

  /** False while its link is lost and it may still resume, and after it has left. */
  get isConnected(): boolean {
    return this.#session.channel.isAttached;
  }

  /** Why it left, once it has. */
  get closeReason(): string | undefined {
    return this.#session.closeReason;
  }

  /** In seconds, once it is measured. */
  get roundTripTime(): number | undefined {
    const milliseconds = this.#session.channel.roundTripTime;
    return milliseconds === undefined ? undefined : milliseconds / 1000;
  }

  /** The most bytes a second to send it. `Infinity` is no budget. */
  get budget(): number {
    return this.#session.budget;
  }

  set budget(bytesPerSecond: number) {
    requireArgument(bytesPerSecond > 0, `A budget must be above 0 bytes a second, not ${bytesPerSecond}`);
    this.#session.budget = bytesPerSecond;
  }

  /** The entities that it could see at the last tick. */
  get visible(): Entity[] {
    const entities: Entity[] = [];
    for (const { visible, source } of this.#session.views) {
      visible.forEach((row) => {
        if (this.sees(source.table.entities[row]!)) entities.push(source.table.entities[row]!);
      });
    }
    return entities;
  }

  /** Whether it could see the entity at the last tick. */
  sees(entity: Entity): boolean {
    const session = this.#session;
    if (session.closeReason !== undefined || !entity.net.isSpawned) return false;
    const { visible, source } = this.#viewOf(entity);
    return visible.has(entity.net.row) && !source.capture.fresh.has(entity.net.row);
  }

  /** Sees the positioned entities within `radius` of this one, wherever it goes. */
  follow(entity: Entity, radius: number): void {
    const { positions } = this.#viewOf(entity).source;
    if (!positions)
      throw new TypeError(`${nameOf(entity)} cannot be followed: give its class a position in @Synchronized`);
    this.#session.viewpoint = Viewpoint.following(entity, positions, radius);
  }

  /** Sees the positioned entities within `radius` of a point. */
  viewFrom(point: Point, radius: number): void {
    this.#session.viewpoint = Viewpoint.at(point, radius);
  }

  /** Sees no positioned entities but its own, as at first. */
  clearView(): void {
    this.#session.viewpoint = undefined;
  }

  /** Joins the audience `{ group }` of each entity whose member of that name equals `key`. */
  join(group: string, key: unknown): void {
    this.#setMembership(group, key, true);
  }

  leave(group: string, key: unknown): void {
    this.#setMembership(group, key, false);
  }

  /** Sees the entity, whatever distance, groups and rules say. */
  show(entity: Entity): void {
    this.#override(entity, true);
  }

  /** Does not see the entity, unless it owns it. */
  hide(entity: Entity): void {
    this.#override(entity, false);
  }

  /** Undoes `show` or `hide`. */
  resetVisibility(entity: Entity): void {
    this.#override(entity, undefined);
  }

  /** Ends the connection for good. The replica gets the events that were waiting, and the reason. */
  close(reason = "closed by the world"): void {
    this.#session.core.requireUnlocked("close a peer");
    this.#session.sendLastEvents();
    this.#session.close(reason);
  }

  #viewOf(entity: Entity): Session["views"][number] {
    this.#session.core.store.requireOwn(entity);
    return this.#session.viewOf(entity);
  }

  #setMembership(group: string, key: unknown, isMember: boolean): void {
    const session = this.#session;
    requireArgument(key !== undefined && key !== null, `The key of the group "${group}" cannot be ${String(key)}`);
    if (session.closeReason === undefined) session.core.visibility.setMembership(session, group, key, isMember);
  }

  #override(entity: Entity, isVisible: boolean | undefined): void {
    const view = this.#viewOf(entity);
    const { closeReason, core } = this.#session;
    if (entity.net.row >= 0 && closeReason === undefined)
      core.visibility.grants.override(view, entity.net.row, isVisible);
  }
}
