import { type Cell, type Cells, emptyCell, listColumn, NO_CELLS, sameCells } from "../cells.js";
import { type Description, FieldType, Misfit, type Scope, shiftRefs, show, type Visitor } from "../field-type.js";
import type { Container, Entry } from "./containers.js";
import { ItemTracker } from "./item-tracker.js";
import { type GeneratedLoops, generateLoops, type Reviser } from "./list-loops.js";
import { patchList } from "./list-patcher.js";

interface ListParts {
  readonly container: Container;
  readonly key?: FieldType;
  readonly item?: FieldType;
  readonly capacity: number;
  readonly words?: number;
}

/** Every collection. Its cell is a list, of which `write` makes a copy when an element changes. */
export class ListType<T> extends FieldType<T> {
  readonly stride: number;
  readonly key: FieldType | undefined;
  readonly item: FieldType | undefined;
  readonly container: Container;
  readonly itemAt: number;
  /** A key, if there is one, can be read from its cells to find its element. */
  readonly hasPlainKeys: boolean;
  private readonly scratch: Cell[];
  /** Null where code cannot be generated. */
  private generated: GeneratedLoops | null | undefined;

  constructor(description: Description, { container, key, item, capacity, words }: ListParts) {
    const element = [...(key?.columns ?? []), ...(item?.columns ?? [])];
    const itemAt = key?.columns.length ?? 0;
    super(description, [listColumn(element, capacity, key?.isMutable ? 0 : itemAt)], words);
    this.container = container;
    this.key = key;
    this.item = item;
    this.itemAt = itemAt;
    this.stride = element.length;
    this.hasPlainKeys = !key?.isMutable && !key?.refs.length;
    this.scratch = element.map(emptyCell);
    this.isMutable = true;
    this.rounds = Boolean(key?.rounds || item?.rounds);
    const refs = [...(key?.refs ?? []), ...shiftRefs(item?.refs ?? [], itemAt)];
    if (refs.length > 0) this.refs = [{ at: 0, list: { stride: this.stride, refs } }];
  }

  write(value: unknown, cells: Cell[], at: number, scope: Scope): Misfit | undefined {
    const next = this.capture(value, cells[at] as Cells, scope);
    if (next instanceof Misfit) return next;
    cells[at] = next;
    return undefined;
  }

  // Aligning with what the list holds now, not with the last frame, also undoes stray writes.
  read(cells: ArrayLike<Cell>, at: number, current: unknown, scope: Scope): T {
    const next = cells[at] as Cells;
    const list = this.container.accepts(current) ? current : undefined;
    if (list !== undefined && this.loops()?.patch(list, next)) return list as T;
    const captured = list === undefined ? NO_CELLS : this.capture(list, next, scope);
    return patchList(this, list, captured instanceof Misfit ? NO_CELLS : captured, next, scope) as T;
  }

  override mapParts(value: unknown, visit: Visitor): unknown {
    const { container, key, item } = this;
    if (!container.accepts(value)) return value;
    const entries = container.entries(value);
    const visited = entries.map(([oldKey, oldItem]): Entry => [
      key && visit(key, oldKey),
      item && visit(item, oldItem),
    ]);
    const isSame = visited.every(([a, b], i) => a === entries[i][0] && b === entries[i][1]);
    return isSame ? value : this.fill(value, visited);
  }

  override trackItems(scope: Scope): ItemTracker["advance"] {
    const tracker = new ItemTracker(this, scope);
    return (cells) => tracker.advance(cells);
  }

  override loops(): GeneratedLoops | undefined {
    if (this.generated === undefined) this.generated = generateLoops(this, this.revise) ?? null;
    return this.generated ?? undefined;
  }

  override copy(value: unknown): unknown {
    const { container } = this;
    return container.accepts(value) ? container.fill(undefined, container.entries(value)) : value;
  }

  readEntry(cells: Cells, index: number, current: Entry | undefined, scope: Scope): Entry {
    const at = index * this.stride;
    return [
      this.key?.read(cells, at, current?.[0], scope),
      this.item?.read(cells, at + this.itemAt, current?.[1], scope),
    ];
  }

  // A reference that does not resolve cannot be a key, so its entry waits for the target.
  fill(list: unknown, entries: Entry[]): unknown {
    const hasRefKeys = this.key !== undefined && this.key.refs.length > 0;
    return this.container.fill(list, hasRefKeys ? entries.filter(([key]) => key !== undefined) : entries);
  }

  /** The value's cells: `before` itself if nothing changed. */
  private capture(value: unknown, before: Cells, scope: Scope): Cells | Misfit {
    const { container } = this;
    if (!container.accepts(value)) return new Misfit(value, container.expected);
    const size = (value as Record<string, number>)[container.sizeName];
    const { max } = this.columns[0];
    if (size > max) return new Misfit(value, `at most ${max} long`);
    const next = this.loops()?.compare(value, before, scope) ?? this.compareEach(value, before, scope);
    if (next instanceof Misfit || next.length === size * this.stride) return next;
    return next.slice(0, size * this.stride);
  }

  /** Writes one element into `next`, which is first copied if it is still `before`. */
  private readonly revise: Reviser = (next, before, at, key, item, scope) => {
    const { scratch, stride } = this;
    const exists = at < before.length;
    if (exists) for (let i = 0; i < stride; i++) scratch[i] = before[at + i];
    const misfit =
      this.key?.write(key, scratch, 0, scope)?.inside(` key ${at / stride}`) ??
      this.item?.write(item, scratch, this.itemAt, scope)?.inside(`[${this.key ? show(key) : at / stride}]`);
    if (misfit) return misfit;
    if (exists && sameCells(scratch, 0, before, at, stride)) return next;
    const copy = next === before ? before.slice() : (next as Cell[]);
    for (let i = 0; i < stride; i++) copy[at + i] = scratch[i];
    return copy;
  };

  private compareEach(list: unknown, before: Cells, scope: Scope): Cells | Misfit {
    let next: Cells | Misfit = before;
    let at = 0;
    for (const [key, item] of this.container.entries(list)) {
      next = this.revise(next, before, at, key, item, scope);
      if (next instanceof Misfit) break;
      at += this.stride;
    }
    return next;
  }
}
