import type { Blueprint, Procedure } from "../../schema/blueprint.js";
import { type Layout, layoutOf } from "../../schema/layout.js";
import type { Table } from "../../state/table.js";
import type { Source } from "../source.js";
import { formatAudience, formatType } from "../text/types.js";
import { element, select, setText } from "../widgets/dom.js";
import { Grid } from "../widgets/grid.js";
import type { View } from "./view.js";

type Row = Layout["fields"][number] & Pick<Blueprint["members"][number], "type" | "to">;

/** One class's layout, with its input and RPCs. */
export function layoutsView({ side }: Source): View {
  const { tables } = side.store;
  const classes = select(
    "Class",
    tables.map(({ type }) => type.key),
    () => draw(tables[classes.selectedIndex]),
  );
  const summary = element("span", "rest faint selectable");
  const calls = element("ul", "calls code selectable");
  const grid = new Grid<Row>(
    [
      { title: "Index", className: "number", content: ({ index }) => String(index) },
      { title: "Field", className: "name whole", content: ({ name }) => name },
      { title: "Type", className: "rest code selectable", content: ({ type }) => formatType(type.description) },
      { title: "To", className: "name", content: ({ to }) => formatAudience(to) },
      { title: "Offset", className: "number", content: ({ offset }) => String(offset) },
      { title: "Words", className: "number", content: ({ words }) => String(words) },
    ],
    { empty: "No fields" },
  );

  function draw({ type: { Class, blueprint } }: Table): void {
    const { fields, wordCount, hash } = layoutOf(Class);
    const { members, procedures, input, isShared } = blueprint;
    setText(summary, `${wordCount} words · ${isShared ? "owner" : "world"} authority · hash ${hash}`);
    grid.rewind();
    grid.show(fields.map((field, at) => ({ ...field, type: members[at].type, to: members[at].to })));
    const lines = [...(input ? [`@Input ${formatType(input.type.description)}`] : []), ...procedures.map(formatRpc)];
    calls.replaceChildren(...lines.map((line) => element("li", "", line)));
  }

  if (tables.length > 0) draw(tables[0]);
  else grid.show([]);
  return {
    element: element("div", "view", element("div", "bar", classes, summary), grid.element, calls),
    // Layouts never change.
    refresh() {},
  };
}

function formatRpc({ name, args = [], returns, to = "authority" }: Procedure): string {
  const result = returns ? `: ${formatType(returns.description)}` : "";
  return `@Rpc ${name}(${args.map(({ description }) => formatType(description)).join(", ")})${result} to ${to}`;
}
