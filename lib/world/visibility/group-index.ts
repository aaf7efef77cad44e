import type { Field } from "../../schema/blueprint.js";
import type { Audience } from "../../schema/options.js";
import { valueOf } from "../../state/assign.js";
import type { Table } from "../../state/table.js";

/** Which rows are in which group, by the value that one member of each entity has. */
export class GroupIndex {
  /** The fields that only the group gets. Undefined if it guards the whole entity. */
  readonly fields: readonly Field[] | undefined;
  private readonly keys: unknown[] = [];
  private readonly rowsByKey = new Map<unknown, Set<number>>();

  constructor(
    private readonly table: Table,
    readonly name: string,
    /** Its place among its table's groups. */
    readonly index: number,
  ) {
    const { options, stateFields } = table.blueprint;
    const isGuarded = ({ to }: { readonly to?: Audience }) => typeof to === "object" && to.group === name;
    this.fields = isGuarded(options) ? undefined : stateFields.filter(isGuarded);
  }

  rowsOf(key: unknown): Iterable<number> {
    return this.rowsByKey.get(key) ?? [];
  }

  /** Reads every entity's key, and tells of those that changed. */
  refresh(moved: (row: number, from: unknown, to: unknown) => void, report: (error: unknown) => void): void {
    const { entities } = this.table;
    for (let row = 0; row < entities.length; row++) {
      const entity = entities[row];
      let key: unknown;
      try {
        key = entity && (valueOf(entity, this) ?? undefined);
      } catch (error) {
        report(error);
      }
      const previous = this.keys[row];
      if (Object.is(key, previous)) continue;
      this.keys[row] = key;
      const rows = this.rowsByKey.get(previous);
      if (rows?.delete(row) && rows.size === 0) this.rowsByKey.delete(previous);
      if (key !== undefined) this.rowsByKey.set(key, (this.rowsByKey.get(key) ?? new Set<number>()).add(row));
      moved(row, previous, key);
    }
  }
}
