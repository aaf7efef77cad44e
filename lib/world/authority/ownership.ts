import { CallError, respond } from "../../protocol/calls.js";
import { type Entity, nameOf } from "../../state/entity.js";
import { Refusal } from "../../state/errors.js";
import { isKeyedId } from "../../state/ids.js";
import type { WorldCore } from "../core.js";
import type { Session } from "../session.js";

/** Who owns what, and who may change that. A sub-object always follows its root. */
export class Ownership {
  private readonly owners = new Map<Entity, Session>();
  /** What was to be handed over when nobody was left to take it. */
  private readonly awaitingMaster = new Set<Entity>();

  constructor(private readonly core: WorldCore) {
    core.dispatcher.on(core.catalog.messages.ownership, ({ call, id, isRequest, peerId }, session) => {
      respond(session, call, undefined, () => {
        const entity = session.find(id);
        if (!entity) throw new CallError("despawned", "the entity is gone");
        if (entity.net.parent) throw new Refusal("a sub-object has its root's owner");
        if (isRequest) this.request(entity, session);
        else this.give(entity, session, peerId);
      });
    });
  }

  ownerOf(entity: Entity): Session | undefined {
    return this.owners.get(entity);
  }

  /** The world's own say, which a class's `takeover` does not limit. */
  assign(root: Entity, owner: Session | undefined): void {
    if (!root.net.isSpawned) throw new Error(`${nameOf(root)} is not spawned, so it cannot change owner`);
    if (root.net.parent) throw new Error(`${nameOf(root)} is a sub-object, and has its root's owner`);
    if (takeoverOf(root) === "master") throw new Error(`${nameOf(root)} always belongs to the master client`);
    this.core.requireUnlocked("change an owner");
    this.transfer(root, owner);
  }

  onSpawned(entity: Entity, owner: Session | undefined): void {
    if (owner) this.begin(entity, owner);
  }

  /** The owner's views keep the row, so that it sees the entity go. */
  onDespawned(entity: Entity): void {
    if (this.owners.size > 0) this.end(entity);
    if (this.awaitingMaster.size > 0) this.awaitingMaster.delete(entity);
    this.core.clientWrites.onDespawned(entity);
  }

  onLeft(session: Session): void {
    for (const entity of Array.from(session.owned)) {
      if (entity.net.parent || !entity.net.isSpawned || this.ownerOf(entity) !== session) continue;
      const policy = onOwnerLeftOf(entity);
      if (policy === "despawn" && !this.core.scenes.isGlobal(entity)) this.core.population.despawn(entity, "despawned");
      else this.transfer(entity, policy === "handOver" ? this.core.roster.master : undefined);
      if (policy === "handOver" && !this.core.roster.master) this.awaitingMaster.add(entity);
    }
  }

  onMasterChanged(): void {
    for (const entity of this.awaitingMaster) this.transfer(entity, this.core.roster.master);
    this.awaitingMaster.clear();
    for (const { table } of this.core.tables) {
      if (table.blueprint.options.takeover !== "master") continue;
      table.alive.forEach((row) => {
        const entity = table.entities[row]!;
        if (!entity.net.parent) this.transfer(entity, this.core.roster.master);
      });
    }
  }

  private request(entity: Entity, session: Session): void {
    const owner = this.ownerOf(entity);
    const takeover = takeoverOf(entity);
    if (owner === session) return;
    if (takeover === "released" && owner) throw new Refusal("it has an owner, who must release it first");
    if (takeover !== "released" && takeover !== "anyone") throw new Refusal(`its class has takeover: "${takeover}"`);
    this.transfer(entity, session);
  }

  private give(entity: Entity, session: Session, peerId: number): void {
    const takeover = takeoverOf(entity);
    const receiver = this.core.sessions.get(peerId);
    if (this.ownerOf(entity) !== session) throw new Refusal("only its owner may give it away");
    if (takeover !== "released" && takeover !== "anyone") throw new Refusal(`its class has takeover: "${takeover}"`);
    if (peerId !== 0 && !receiver) throw new Refusal(`there is no peer ${peerId}`);
    this.transfer(entity, receiver);
  }

  private transfer(root: Entity, owner: Session | undefined): void {
    if (this.ownerOf(root) === owner) return;
    if (owner) this.core.visibility.grants.hurry(root);
    for (const entity of this.core.store.familyOf(root)) {
      this.end(entity)?.viewOf(entity).disown(entity.net.row);
      entity.net.updateMeta({ ownerId: owner?.id ?? 0 });
      if (owner) this.begin(entity, owner);
    }
  }

  private begin(entity: Entity, owner: Session): void {
    const view = owner.viewOf(entity);
    this.owners.set(entity, owner);
    owner.owned.add(entity);
    view.owned.add(entity.net.row);
    view.isSettled = false;
    this.core.inputs.begin(entity);
    this.core.clientWrites.begin(entity, owner);
  }

  private end(entity: Entity): Session | undefined {
    const owner = this.owners.get(entity);
    if (!owner) return undefined;
    this.owners.delete(entity);
    owner.owned.delete(entity);
    owner.viewOf(entity).isSettled = false;
    this.core.inputs.end(entity);
    this.core.clientWrites.end(entity);
    return owner;
  }
}

// A scene object is part of the level, so by default it outlasts whoever held it.
function onOwnerLeftOf({ net }: Entity): string {
  const { options, isShared } = net.table.blueprint;
  return options.onOwnerLeft ?? (!isKeyedId(net.id) ? "despawn" : isShared ? "handOver" : "orphan");
}

function takeoverOf({ net }: Entity): string {
  return net.table.blueprint.options.takeover ?? "nobody";
}
