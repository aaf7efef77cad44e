import type { Field } from "../../schema/blueprint.js";
import { type Entity, nameOf } from "../../state/entity.js";
import { readField } from "../reading.js";
import type { Source } from "../source.js";
import { button, element, setText } from "../widgets/dom.js";
import { type Content, Grid } from "../widgets/grid.js";

const VALUE_ROOM = 2000;
const GONE: Content = { text: "gone", tone: "faint" };

/** Every field of one entity. It goes by id, as a seek or a return to view makes a new instance. */
export class EntityDetail {
  readonly element: HTMLElement;
  private entity: Entity | undefined;
  private readonly title = element("b");
  private readonly facts = element("span", "rest faint");
  private readonly grid = new Grid<Field>(
    [
      { title: "Field", className: "name whole", content: ({ name }) => name },
      {
        title: "Value",
        className: "rest code selectable",
        content: (field) =>
          this.entity!.net.isSpawned ? readField(this.source, this.entity!, field, VALUE_ROOM) : GONE,
      },
    ],
    { empty: "No fields" },
  );

  constructor(private readonly source: Source) {
    const dismiss = button("Dismiss", () => this.toggle(this.entity!));
    this.element = element(
      "section",
      "detail",
      element("div", "bar", this.title, this.facts, dismiss),
      this.grid.element,
    );
    this.element.hidden = true;
  }

  get id(): number | undefined {
    return this.entity?.net.id;
  }

  toggle(entity: Entity): void {
    this.entity = entity.net.id === this.id ? undefined : entity;
    this.element.hidden = !this.entity;
    this.grid.rewind();
    if (this.entity) this.draw(entity);
  }

  refresh(entities: readonly Entity[]): void {
    const { id } = this;
    if (id === undefined) return;
    const entity = entities.find(({ net }) => net.id === id);
    if (entity) this.draw((this.entity = entity));
    else setText(this.facts, "gone: these are the last values seen");
  }

  private draw(entity: Entity): void {
    const { ownerId, meta, hasStateAuthority, table } = entity.net;
    const facts = [
      ownerId === undefined ? "no owner" : `owned by peer ${ownerId}`,
      meta.parentId !== 0 && `part of #${meta.parentId}`,
      this.source.replica && hasStateAuthority && "written here",
    ];
    setText(this.title, nameOf(entity));
    setText(this.facts, facts.filter(Boolean).join(" · "));
    this.grid.show(table.blueprint.stateFields.toSorted((a, b) => a.index - b.index));
  }
}
