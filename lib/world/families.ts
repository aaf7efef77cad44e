import type { Entity } from "../state/entity.js";
import { RowSet } from "../state/rows.js";
import type { View } from "./view.js";
import type { WorldTable } from "./world-table.js";

interface Attachment {
  readonly root: Entity;
  readonly parent: Entity;
}

/** Which sub-objects belong to which root. A despawned one counts until its last frame is made. */
export class Families {
  /** Scratch space for one peer at a time: for each table, the rows whose root it sees. */
  readonly reachable: readonly RowSet[];
  private readonly attachments = new Map<Entity, Attachment>();
  private readonly parts = new Map<Entity, Set<Entity>>();
  /** Sub-objects of sub-objects, parents first. */
  private readonly nested = new Set<Entity>();

  constructor(private readonly tables: readonly WorldTable[]) {
    this.reachable = tables.map(() => new RowSet());
  }

  get size(): number {
    return this.attachments.size;
  }

  get hasNesting(): boolean {
    return this.nested.size > 0;
  }

  rootOf(entity: Entity): Entity {
    return this.attachments.get(entity)?.root ?? entity;
  }

  /** All the sub-objects of a root, at any depth. */
  partsOf(root: Entity): Iterable<Entity> {
    return this.parts.get(root) ?? [];
  }

  attach(child: Entity, parent: Entity): void {
    const root = this.rootOf(parent);
    this.attachments.set(child, { root, parent });
    this.parts.set(root, (this.parts.get(root) ?? new Set<Entity>()).add(child));
    if (root !== parent) this.nested.add(child);
    this.tables[root.net.table.type.index].roots.add(root.net.row);
    const table = this.tables[child.net.table.type.index];
    table.subObjects.add(child.net.row);
    table.subObjectCount++;
  }

  release(entity: Entity): void {
    const root = this.attachments.get(entity)?.root;
    if (!root) return;
    this.attachments.delete(entity);
    this.nested.delete(entity);
    const parts = this.parts.get(root)!;
    if (parts.delete(entity) && parts.size === 0) this.parts.delete(root);
  }

  /** Takes out of a peer's views each sub-object whose parent is not in them. */
  hideOrphans(views: readonly View[]): void {
    for (const child of this.nested) {
      const { net } = this.attachments.get(child)!.parent;
      if (!views[net.table.type.index].visible.has(net.row))
        views[child.net.table.type.index].visible.delete(child.net.row);
    }
  }
}
