import { NO_META } from "../schema/meta.js";
import { type Entity, nameOf } from "../state/entity.js";
import { lowestBit } from "../state/rows.js";
import { idOf, type SpawnOptions } from "../state/side.js";
import type { WorldCore } from "./core.js";
import type { Session } from "./session.js";
import type { WorldTable } from "./world-table.js";

interface Birth extends SpawnOptions {
  /** For a scene object, or an entity that a client spawned. */
  readonly id?: number;
}

/** Spawns, simulates and despawns the world's entities. */
export class Population {
  private lastId = 0;
  private hasDeaths = false;

  constructor(private readonly core: WorldCore) {}

  /** If `setUp` throws, nothing is spawned. */
  spawn<E extends Entity>(entity: E, source: WorldTable, birth: Birth, setUp?: (entity: E) => void): E {
    const { core } = this;
    const { table, capture } = source;
    const { parent } = birth;
    core.requireUnlocked("spawn");
    const owner = this.ownerFor(source, birth);
    const row = table.allocate();
    const { net } = entity;
    net.attach(table, row, birth.id ?? ++this.lastId);
    net.meta = NO_META;
    if (owner || parent) net.updateMeta({ ownerId: owner?.id ?? 0, parentId: parent?.net.id ?? 0 });
    try {
      setUp?.(entity);
    } catch (error) {
      source.release(row);
      throw error;
    }
    capture.fresh.add(row);
    source.hasTurnover = true;
    if (parent) core.families.attach(entity, parent);
    if (this.belongsToScene(source, birth)) source.sceneBound.add(row);
    core.store.admit(entity);
    core.ownership.onSpawned(entity, owner);
    core.store.callHook(entity, "onSpawned");
    // Setting it up may have ended its parent or its owner.
    if ((parent && !parent.net.isSpawned) || owner?.closeReason !== undefined) this.despawn(entity, "despawned");
    return entity;
  }

  despawn(root: Entity, reason: "despawned" | "scene"): void {
    const { core } = this;
    if (!root.net.isSpawned) return;
    core.requireUnlocked("despawn");
    const family = core.store.familyOf(root);
    for (const entity of family) {
      const source = core.tableOf(entity);
      const { row } = entity.net;
      source.dying.add(row);
      source.hasTurnover = this.hasDeaths = true;
      if (reason === "scene") source.endedWithScene.add(row);
      source.capture.flushLast(row);
      core.store.evict(entity, reason);
      core.scenes.onDespawned(entity, reason);
    }
    for (const entity of family) core.store.callHook(entity, "onDespawned");
    for (const entity of family) core.ownership.onDespawned(entity);
  }

  /** An entity first runs in the tick after the one that it was spawned during. */
  simulate(): void {
    const { tables, store } = this.core;
    for (const source of tables) source.chooseSimulated();
    for (const { table, simulated } of tables) {
      const { words } = simulated;
      for (let i = 0; i < words.length; i++) {
        for (let bits = words[i]; bits !== 0; bits &= bits - 1) {
          const row = (i << 5) + lowestBit(bits);
          if (table.alive.has(row)) store.simulate(table.entities[row]!);
        }
      }
    }
  }

  /** After a tick in which an entity despawned, no field of the world's still leads to it. */
  dropDeadRefs(): void {
    if (!this.hasDeaths) return;
    this.hasDeaths = false;
    for (const { table } of this.core.tables) this.core.store.dropDeadRefs(table, table.used);
  }

  isSceneBound(entity: Entity): boolean {
    this.core.store.requireOwn(entity);
    return entity.net.row >= 0 && this.core.tableOf(entity).sceneBound.has(entity.net.row);
  }

  private ownerFor({ table }: WorldTable, { owner, parent }: Birth): Session | undefined {
    const { roster, store } = this.core;
    if (!parent) {
      if (table.blueprint.options.takeover === "master") return roster.master;
      return owner === undefined ? undefined : roster.require(owner);
    }
    store.requireOwn(parent);
    if (!parent.net.isSpawned) throw new Error(`${nameOf(parent)} is not spawned, so it cannot be a parent`);
    if (owner !== undefined && idOf(owner) !== parent.net.ownerId)
      throw new Error("A sub-object has its parent's owner: leave owner out");
    return roster.sessions.get(parent.net.ownerId ?? 0);
  }

  private belongsToScene({ table }: WorldTable, { parent, persistent }: Birth): boolean {
    if (parent) return this.isSceneBound(parent);
    return this.core.scenes.current.sequence > 0 && !(persistent ?? table.blueprint.options.persistent);
  }
}
