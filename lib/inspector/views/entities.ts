import { byId } from "../../state/collection.js";
import { Entity } from "../../state/entity.js";
import { entityFilter } from "../entity-filter.js";
import { readField } from "../reading.js";
import type { Source } from "../source.js";
import { formatCount } from "../text/units.js";
import { element, select, setText } from "../widgets/dom.js";
import { type Content, Grid } from "../widgets/grid.js";
import { EntityDetail } from "./entity-detail.js";
import type { View } from "./view.js";

const VALUE_ROOM = 40;
const LINE_ROOM = 200;

/** The live entities, filtered and by the page. */
export function entitiesView(source: Source): View {
  const { tables } = source.side.store;
  const classes = select("Class", ["All classes", ...tables.map(({ type }) => type.key)], search);
  const query = element("input");
  Object.assign(query, { type: "search", ariaLabel: "Filter", placeholder: "Filter: text, #12, health<20" });
  query.addEventListener("input", search);
  const count = element("span", "count");
  const detail = new EntityDetail(source);
  const grid = new Grid<Entity>(
    [
      { title: "Id", className: "number", content: ({ net }) => String(net.id) },
      { title: "Class", className: "name", content: ({ net }) => net.type },
      { title: "Owner", className: "number", content: ({ net }) => String(net.ownerId ?? "") },
      { title: "Fields", className: "rest code", content: (entity) => summarize(source, entity) },
    ],
    {
      empty: "No entities",
      isPicked: ({ net }) => net.id === detail.id,
      onPick(entity) {
        detail.toggle(entity);
        refresh();
      },
    },
  );

  function search(): void {
    grid.rewind();
    refresh();
  }

  function refresh(): void {
    const all = [...source.side.of(Entity)];
    const table = tables[classes.selectedIndex - 1];
    const matches = entityFilter(source, query.value);
    const found = all.filter((entity) => (!table || entity.net.table === table) && matches(entity)).sort(byId);
    setText(count, `${found.length < all.length ? `${formatCount(found.length)} of ` : ""}${formatCount(all.length)}`);
    grid.show(found);
    detail.refresh(all);
  }

  return {
    element: element("div", "view", element("div", "bar", classes, query, count), grid.element, detail.element),
    refresh,
  };
}

function summarize(source: Source, entity: Entity): Content {
  // A page may be turned between a despawn and the next refresh.
  if (!entity.net.isSpawned) return { text: "gone", tone: "faint" };
  let line = "";
  for (const field of entity.net.table.blueprint.stateFields) {
    if (line.length > LINE_ROOM) break;
    line += `${line && "  "}${field.name}: ${readField(source, entity, field, VALUE_ROOM).text}`;
  }
  return line;
}
