import type { Field } from "../schema/blueprint.js";
import type { Cells } from "../schema/cells.js";
import { collectRefs } from "../schema/types/ref.js";
import type { Entity } from "../state/entity.js";
import type { Batch } from "../state/streams.js";

/** One field of one entity, and the ids that it holds. */
interface Holder {
  readonly entity: Entity;
  readonly field: Field;
  readonly ids: Set<number>;
}

/** Which fields refer to which ids, so that they can resolve again when a target comes or goes. */
export class References {
  private readonly holdersByEntity = new Map<Entity, Map<Field, Holder>>();
  private readonly holdersById = new Map<number, Set<Holder>>();

  note(entity: Entity, field: Field, cells: Cells): void {
    const holders = this.holdersByEntity.get(entity) ?? new Map<Field, Holder>();
    const holder = holders.get(field) ?? { entity, field, ids: new Set() };
    this.holdersByEntity.set(entity, holders.set(field, holder));
    this.unlink(holder);
    collectRefs(field.type.refs, cells, 0, holder.ids);
    for (const id of holder.ids) this.holdersById.set(id, (this.holdersById.get(id) ?? new Set<Holder>()).add(holder));
  }

  /** The fields that refer to what spawned or despawned. It forgets the fields of the latter. */
  affectedBy({ spawns, despawns }: Batch): Iterable<Holder> {
    if (this.holdersByEntity.size === 0) return [];
    for (const entity of despawns) {
      this.holdersByEntity.get(entity)?.forEach((holder) => this.unlink(holder));
      this.holdersByEntity.delete(entity);
    }
    const targets = [...spawns, ...despawns];
    return new Set(targets.flatMap(({ net }) => [...(this.holdersById.get(net.id) ?? [])]));
  }

  private unlink(holder: Holder): void {
    for (const id of holder.ids) {
      const holders = this.holdersById.get(id)!;
      if (holders.delete(holder) && holders.size === 0) this.holdersById.delete(id);
    }
    holder.ids.clear();
  }
}
