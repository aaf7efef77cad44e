import type { Entity } from "../../state/entity.js";
import type { Store } from "../../state/store.js";
import type { Table } from "../../state/table.js";

/**
 * Finds where entities are. Games mostly draw them in the order of their rows, so it first tries the
 * last row and the next: a right guess does not wait for the entity's `net` to come from memory.
 */
export class Cursor {
  table!: Table;
  row = -1;

  constructor(private readonly store: Store) {}

  moveTo(entity: Entity): this {
    if (this.row >= 0 && entity !== undefined) {
      const { entities } = this.table;
      if (entities[this.row] === entity) return this;
      if (++this.row < entities.length && entities[this.row] === entity) return this;
    }
    return this.lookUp(entity);
  }

  private lookUp(entity: Entity): this {
    this.row = -1;
    if (entity?.net?.home !== this.store.home) this.store.requireOwn(entity);
    this.table = entity.net.table;
    this.row = entity.net.row;
    return this;
  }
}
