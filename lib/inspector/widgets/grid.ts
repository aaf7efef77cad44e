import { formatCount } from "../text/units.js";
import { button, element, setText } from "./dom.js";

const PAGE_SIZE = 50;

/** Text, with a class for its look. */
export type Content = string | { readonly text: string; readonly tone?: string };

export interface Column<Item> {
  readonly title: string;
  readonly className?: string;
  readonly content: (item: Item) => Content;
}

interface GridOptions<Item> {
  /** What to say when there are no items. */
  readonly empty: string;
  readonly onPick?: (item: Item) => void;
  readonly isPicked?: (item: Item) => boolean;
}

/** A table that draws one page of its items. It reuses its rows, so a click or focus outlasts a refresh. */
export class Grid<Item> {
  readonly element: HTMLElement;
  private readonly body = element("tbody");
  private readonly range = element("span");
  private readonly previous = button("Previous", () => this.turnTo(this.page - 1));
  private readonly next = button("Next", () => this.turnTo(this.page + 1));
  private readonly pager = element("div", "pager", this.range, this.previous, this.next);
  private readonly empty: HTMLElement;
  private readonly scroller: HTMLElement;
  private items: readonly Item[] = [];
  private page = 0;

  constructor(
    private readonly columns: readonly Column<Item>[],
    private readonly options: GridOptions<Item>,
  ) {
    const head = element("tr", "", ...columns.map(({ title, className }) => element("th", className, title)));
    this.empty = element("p", "hint", options.empty);
    this.scroller = element("div", "scroller", element("table", "", element("thead", "", head), this.body), this.empty);
    this.element = element("div", "grid", this.scroller, this.pager);
  }

  show(items: readonly Item[]): void {
    const { body, columns, options } = this;
    const lastPage = Math.max(0, Math.ceil(items.length / PAGE_SIZE) - 1);
    this.items = items;
    this.page = Math.min(this.page, lastPage);
    const first = this.page * PAGE_SIZE;
    const shown = items.slice(first, first + PAGE_SIZE);
    while (body.rows.length > shown.length) body.deleteRow(-1);
    shown.forEach((item, at) => {
      const row = body.rows[at] ?? this.addRow(at);
      row.classList.toggle("picked", options.isPicked?.(item) ?? false);
      columns.forEach(({ content, className = "" }, column) => {
        const given = content(item);
        const { text, tone = "" } = typeof given === "string" ? { text: given } : given;
        setText(row.cells[column], text);
        row.cells[column].className = `${className} ${tone}`;
      });
    });
    this.empty.hidden = items.length > 0;
    this.pager.hidden = lastPage === 0;
    this.previous.disabled = this.page === 0;
    this.next.disabled = this.page === lastPage;
    setText(
      this.range,
      `${formatCount(first + 1)}–${formatCount(first + shown.length)} of ${formatCount(items.length)}`,
    );
  }

  /** Has the next `show` start from the top. */
  rewind(): void {
    this.page = this.scroller.scrollTop = 0;
  }

  private turnTo(page: number): void {
    this.rewind();
    this.page = page;
    this.show(this.items);
  }

  private addRow(at: number): HTMLTableRowElement {
    const row = this.body.appendChild(element("tr", "", ...this.columns.map(() => element("td"))));
    const { onPick } = this.options;
    if (!onPick) return row;
    const pick = () => onPick(this.items[this.page * PAGE_SIZE + at]);
    row.tabIndex = 0;
    row.addEventListener("click", pick);
    row.addEventListener("keydown", ({ key }) => key === "Enter" && pick());
    return row;
  }
}
