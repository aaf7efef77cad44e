import type { Blueprint } from "../../schema/blueprint.js";
import { isObject } from "../../schema/field-type.js";
import { Generator } from "../../schema/generator.js";
import { type Entity, nameOf } from "../../state/entity.js";
import { RowSet } from "../../state/rows.js";
import type { Table } from "../../state/table.js";
import { AXES, Grid } from "./grid.js";

/** Writes an entity's coordinates at `at`. */
type Locate = (entity: Entity, coordinates: Float64Array, at: number) => void;

interface Locator {
  readonly locate: Locate;
  readonly hasDepth: boolean;
}

const locators = new WeakMap<Blueprint, Locator>();

function locatorOf({ options: { position }, probe, fieldsByName }: Blueprint): Locator {
  let paths: string[][];
  if (typeof position === "string") {
    const type = fieldsByName.get(position)?.type;
    const vector: unknown =
      Reflect.get(probe, position) ?? type?.read(type.emptyCells(), 0, undefined, { find: () => undefined });
    paths = (isObject(vector) && "z" in vector ? ["x", "y", "z"] : ["x", "y"]).map((axis) => [position, axis]);
  } else {
    paths = position!.map((name) => [name]);
  }
  const code = new Generator();
  const moves = paths.map(
    (path, axis) =>
      `coordinates[at + ${axis}] = ${path.reduce((object, name) => code.property(object, name), "entity")};`,
  );
  const walk: Locate = (entity, coordinates, at) => {
    paths.forEach((path, axis) => {
      coordinates[at + axis] = path.reduce<unknown>(
        (object, name) => Reflect.get(object as object, name),
        entity,
      ) as number;
    });
  };
  return {
    locate: (code.compile("entity, coordinates, at", moves.join(" ")) as Locate | undefined) ?? walk,
    hasDepth: paths.length === 3,
  };
}

/** Where a class's entities are now. It reads the entities, not their rows, which a rate holds back. */
export class Positions {
  /** x, y and z of each row. NaN is nowhere. */
  coordinates = new Float64Array(0);
  readonly hasDepth: boolean;
  readonly grid = new Grid();
  private readonly locate: Locate;
  private readonly reported = new RowSet();

  constructor(
    private readonly table: Table,
    private readonly report: (error: unknown) => void,
  ) {
    if (!locators.has(table.blueprint)) locators.set(table.blueprint, locatorOf(table.blueprint));
    ({ locate: this.locate, hasDepth: this.hasDepth } = locators.get(table.blueprint)!);
  }

  /** A sub-object is wherever its root is seen, so it has no place here. */
  refresh(subObjects: RowSet, typicalRadius: number): void {
    const { entities } = this.table;
    if (entities.length * AXES > this.coordinates.length) {
      this.coordinates = new Float64Array(Math.ceil(entities.length * 1.25) * AXES);
    }
    const { coordinates } = this;
    for (let row = 0; row < entities.length; row++) {
      const entity = entities[row];
      if (entity) this.place(entity, row);
      if (!entity || subObjects.has(row)) coordinates[row * AXES] = NaN;
    }
    this.grid.build(coordinates, entities.length, typicalRadius);
  }

  /** Copies one entity's coordinates, and says whether they are numbers. */
  read(entity: Entity, coordinates: Float64Array, at: number): boolean {
    try {
      this.locate(entity, coordinates, at);
      return Number.isFinite(coordinates[at] + coordinates[at + 1] + coordinates[at + 2]);
    } catch {
      return false;
    }
  }

  private place(entity: Entity, row: number): void {
    if (this.read(entity, this.coordinates, row * AXES)) return this.reported.delete(row);
    this.coordinates.fill(0, row * AXES, (row + 1) * AXES)[row * AXES] = NaN;
    if (this.reported.has(row)) return;
    this.reported.add(row);
    this.report(new TypeError(`The position of ${nameOf(entity)} is not finite numbers, so only its owner sees it`));
  }
}
