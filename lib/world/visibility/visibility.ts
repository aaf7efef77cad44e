import type { Entity } from "../../state/entity.js";
import { RowSet } from "../../state/rows.js";
import type { WorldCore } from "../core.js";
import type { Session } from "../session.js";
import type { View } from "../view.js";
import type { Rule, WorldTable } from "../world-table.js";
import { Grants } from "./grants.js";

const scratch = new RowSet();

/**
 * Works out what each peer may see:
 *   (near and in the audience and passing the rules, or shown) and not hidden, or owned.
 * For a sub-object, "near" is that its root is visible, and nothing shows it without its root.
 */
export class Visibility {
  readonly grants: Grants;
  /** For each member that names groups, the sessions that joined each key. */
  private readonly joined = new Map<string, Map<unknown, Set<Session>>>();

  constructor(private readonly core: WorldCore) {
    this.grants = new Grants(core);
  }

  setMembership(session: Session, group: string, key: unknown, isMember: boolean): void {
    const indices = this.core.tables.map((table) => table.groupNamed(group));
    if (!indices.some(Boolean)) throw new TypeError(`No class or field has to: { group: "${group}" }`);
    const byKey = this.joined.get(group) ?? new Map<unknown, Set<Session>>();
    const sessions = byKey.get(key) ?? new Set();
    if (isMember) sessions.add(session);
    else sessions.delete(session);
    if (sessions.size > 0) byKey.set(key, sessions);
    else byKey.delete(key);
    this.joined.set(group, byKey);
    session.views.forEach((view, at) => {
      const index = indices[at];
      for (const row of index?.rowsOf(key) ?? []) this.grants.setMember(view, index!, row, isMember);
      view.isSettled = false;
    });
  }

  forget(session: Session): void {
    for (const byKey of this.joined.values()) {
      for (const [key, sessions] of byKey) if (sessions.delete(session) && sessions.size === 0) byKey.delete(key);
    }
    for (const view of session.views) view.close();
  }

  /** Reads what all peers' views depend on. Call before the capture. */
  prepare(): void {
    const { tables, roster } = this.core;
    for (const table of tables) if (table.groups.length > 0) this.refreshGroups(table);
    this.grants.hurryGains();
    if (!tables.some(({ positions }) => positions)) return;
    const radii: number[] = [];
    for (const { viewpoint } of roster.list) if (viewpoint) radii.push(viewpoint.radius);
    if (radii.length === 0) return;
    const median = Math.min(Float64Array.from(radii).sort()[radii.length >> 1], Number.MAX_VALUE);
    for (const { positions, subObjects, capture } of tables) positions?.refresh(subObjects, capture.fresh, median);
  }

  update(session: Session): void {
    const isLoading = this.core.scenes.isLoading(session);
    session.viewpoint?.refresh();
    for (const view of session.views) {
      const { source } = view;
      if (source.isRestricted || isLoading) view.visible = this.visibleRoots(session, view, isLoading);
      else if (view.visible !== source.table.used) [view.visible, view.isSettled] = [source.table.used, false];
    }
    if (this.core.families.size > 0) this.addSubObjects(session);
  }

  private refreshGroups({ groups, index: tableIndex }: WorldTable): void {
    for (const group of groups) {
      const byKey = this.joined.get(group.name);
      const setAll = (key: unknown, row: number, isMember: boolean) => {
        for (const { views } of byKey?.get(key) ?? []) this.grants.setMember(views[tableIndex], group, row, isMember);
      };
      group.refresh((row, from, to) => {
        setAll(from, row, false);
        setAll(to, row, true);
      }, this.core.store.report);
    }
  }

  private visibleRoots(session: Session, view: View, isLoading: boolean): RowSet {
    const { source } = view;
    const { table } = source;
    const near = view.nearby?.rows;
    // Where only distance and ownership count, the near rows serve as they are, with no copy.
    const isJustNear = near !== undefined && !source.isFiltered && !isLoading;
    if (!isJustNear && view.visible === near) view.visible = view.nextVisible(near);
    view.nearby?.update(session.viewpoint, view.visible);
    const visible = isJustNear ? near : view.nextVisible(near ?? table.used);
    if (source.subObjectCount > 0) visible.deleteAll(source.subObjects);
    this.applyRules(session, view, visible);
    if (source.subObjectCount > 0) visible.deleteAll(source.subObjects);
    if (isLoading) {
      // The old scene's entities are still the peer's to see go.
      scratch.copy(source.dying);
      scratch.keepOnly(view.held[0]);
      scratch.addAll(view.spawned);
      scratch.keepOnly(visible);
      visible.deleteAll(source.sceneBound);
      visible.addAll(scratch);
    }
    return visible;
  }

  private addSubObjects(session: Session): void {
    const { views } = session;
    const { families } = this.core;
    for (const { source } of views) if (source.subObjectCount > 0) families.reachable[source.index].clear();
    for (const { source, visible } of views) {
      scratch.copy(source.roots);
      scratch.keepOnly(visible);
      scratch.forEach((row) => {
        for (const { net } of families.partsOf(source.table.entities[row]!))
          families.reachable[net.table.type.index].add(net.row);
      });
    }
    for (const view of views) {
      if (view.source.subObjectCount === 0) continue;
      const reachable = families.reachable[view.source.index];
      scratch.copy(reachable);
      this.applyRules(session, view, scratch);
      scratch.keepOnly(reachable);
      view.visible.addAll(scratch);
    }
    if (families.hasNesting) families.hideOrphans(views);
  }

  private applyRules(session: Session, view: View, rows: RowSet): void {
    const { table, rules, overrideCount } = view.source;
    const { to } = table.blueprint.options;
    if (to) rows.keepOnly(view.members(to));
    for (const rule of rules) {
      rows.forEach((row) => {
        if (!view.owned.has(row) && !this.passes(rule, table.entities[row]!, session)) rows.delete(row);
      });
    }
    if (overrideCount > 0) {
      rows.addAll(view.shown);
      rows.deleteAll(view.hidden);
    }
    rows.addAll(view.owned);
  }

  private passes(rule: Rule, entity: Entity, { peer }: Session): boolean {
    try {
      const verdict: unknown = rule(entity, peer);
      // A promise is truthy, and would show everything.
      if (verdict instanceof Promise) throw new TypeError("A visibility rule cannot be async");
      return Boolean(verdict);
    } catch (error) {
      this.core.store.report(error);
      return false;
    }
  }
}
