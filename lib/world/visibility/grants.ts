import type { Entity } from "../../state/entity.js";
import type { RowSet } from "../../state/rows.js";
import type { WorldCore } from "../core.js";
import type { View } from "../view.js";
import type { GroupIndex } from "./group-index.js";

/** The rows that one set of a view has gained or lost since the last tick. */
interface Flips {
  readonly view: View;
  /** Undefined for the view's `shown` and `hidden`. */
  readonly group: GroupIndex | undefined;
  readonly rows: Set<number>;
}

/**
 * Changes to who may see what. A rate keeps older values on the wire, and those were not meant for a peer that gains
 * access now, so they skip it. What is undone within the tick counts for nothing.
 */
export class Grants {
  private readonly flips = new Map<RowSet, Flips>();

  constructor(private readonly core: WorldCore) {}

  setMember(view: View, group: GroupIndex, row: number, isMember: boolean): void {
    const members = view.groups[group.index];
    if (members.has(row) !== isMember) this.flip(view, members, row, group);
    members.toggle(row, isMember);
    view.isSettled = false;
  }

  /** Shows or hides a row whatever the rules, or leaves it to them again. */
  override(view: View, row: number, isVisible: boolean | undefined): void {
    if (view.shown.has(row) !== (isVisible === true)) this.flip(view, view.shown, row);
    if (view.hidden.has(row) !== (isVisible === false)) this.flip(view, view.hidden, row);
    view.override(row, isVisible);
  }

  /** Call before the capture. */
  hurryGains(): void {
    if (this.flips.size === 0) return;
    for (const [set, { view, group, rows }] of this.flips) {
      const { table, capture } = view.source;
      for (const row of rows) {
        const entity = table.entities[row];
        const isGain = set === view.hidden ? !set.has(row) : set.has(row);
        if (!entity || !isGain) continue;
        if (group?.fields) capture.hurry(row, group.fields);
        else if (!view.visible.has(row)) this.hurry(entity);
      }
    }
    this.flips.clear();
  }

  /** For an entity that a peer gains whole. */
  hurry(root: Entity): void {
    for (const entity of this.core.store.familyOf(root)) this.core.tableOf(entity).capture.hurry(entity.net.row);
  }

  private flip(view: View, set: RowSet, row: number, group?: GroupIndex): void {
    if (!this.flips.has(set)) this.flips.set(set, { view, group, rows: new Set() });
    const { rows } = this.flips.get(set)!;
    if (!rows.delete(row)) rows.add(row);
  }
}
