import type { MirrorTable } from "../../protocol/mirror-table.js";
import type { Scope } from "../../schema/field-type.js";
import { History } from "../../state/history.js";
import { RowSet } from "../../state/rows.js";

const changed = new RowSet();

/** The history of a table that frames fill. */
export class MirrorHistory extends History {
  /** The mirror's `held`, as of the last frame. */
  private readonly held: readonly RowSet[];

  constructor(
    private readonly mirror: MirrorTable,
    periods: readonly number[],
    depth: number,
    scope: Scope,
  ) {
    super(mirror.table, periods, depth, scope);
    this.held = mirror.held.map((rows) => {
      const copy = new RowSet();
      copy.copy(rows);
      return copy;
    });
  }

  recordFrame(tick: number): void {
    this.mirror.arrivals.forEach((row) => this.start(row, tick));
    this.record(tick);
    for (let section = 1; section < this.held.length; section++) this.cutWhereAccessChanged(section, tick);
  }

  /** A private field did not move to or from its initial value: this client gained or lost it. */
  private cutWhereAccessChanged(section: number, tick: number): void {
    const { table, held } = this.mirror;
    const { first, end } = table.blueprint.sections[section];
    changed.copyDifference(held[section], this.held[section]);
    this.held[section].copy(held[section]);
    changed.forEach((row) => this.cut(row, tick, ({ firstColumn }) => firstColumn >= first && firstColumn < end));
  }
}
