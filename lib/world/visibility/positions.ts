import type { Blueprint } from "../../schema/blueprint.js";
import { isObject } from "../../schema/field-type.js";
import { Generator } from "../../schema/generator.js";
import { type Entity, nameOf } from "../../state/entity.js";
import { RowList, RowSet } from "../../state/rows.js";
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

function areFinite(coordinates: Float64Array, at: number): boolean {
  return Number.isFinite(coordinates[at] + coordinates[at + 1] + coordinates[at + 2]);
}

/** A step of more than this many radii is a jump. Otherwise one fast entity would have every peer survey each tick. */
const JUMP = 1 / 40;
/** With more jumps than this in a tick, a survey is less work than looking at each. */
const MAX_JUMPS = 256;

/** Where a class's entities are now. It reads the entities, not their rows, which a rate holds back. */
export class Positions {
  /** x, y and z of each row. NaN is nowhere. */
  coordinates = new Float64Array(0);
  readonly hasDepth: boolean;
  /** The rows that came, went or jumped since the last refresh, and the farthest that any other moved. */
  readonly jumped = new RowList();
  longestStep = 0;
  private readonly cells: Grid;
  private typicalRadius = 0;
  private isSorted = false;
  private readonly locate: Locate;
  private readonly reported = new RowSet();

  constructor(
    private readonly table: Table,
    private readonly report: (error: unknown) => void,
  ) {
    if (!locators.has(table.blueprint)) locators.set(table.blueprint, locatorOf(table.blueprint));
    ({ locate: this.locate, hasDepth: this.hasDepth } = locators.get(table.blueprint)!);
    this.cells = new Grid(this.hasDepth ? 3 : 2);
  }

  get rowWords(): number {
    return this.table.rowWords;
  }

  /** It is sorted only in a tick that needs it. */
  get grid(): Grid {
    if (!this.isSorted) this.cells.build(this.coordinates, this.table.entities.length, this.typicalRadius);
    this.isSorted = true;
    return this.cells;
  }

  /** A sub-object is wherever its root is seen, so it has no place here. */
  refresh(subObjects: RowSet, fresh: RowSet, typicalRadius: number): void {
    const { entities } = this.table;
    const { jumped } = this;
    if (entities.length * AXES > this.coordinates.length) {
      const larger = new Float64Array(Math.ceil(entities.length * 1.25) * AXES);
      larger.set(this.coordinates);
      this.coordinates = larger;
    }
    const { coordinates } = this;
    const jump = (typicalRadius * JUMP) ** 2;
    let longest = 0;
    jumped.fill(fresh);
    for (let row = 0, at = 0; row < entities.length; row++, at += AXES) {
      const entity = subObjects.has(row) ? undefined : entities[row];
      const x = coordinates[at];
      const y = coordinates[at + 1];
      const z = coordinates[at + 2];
      this.locateSafely(entity, coordinates, at);
      const dx = coordinates[at] - x;
      const dy = coordinates[at + 1] - y;
      const dz = coordinates[at + 2] - z;
      const step = dx * dx + dy * dy + dz * dz;
      if (step < jump) {
        if (step > longest) longest = step;
      } else if (this.checkPlace(entity, row) || !Number.isNaN(x)) {
        jumped.push(row);
      }
    }
    this.longestStep = jumped.length > MAX_JUMPS ? Infinity : Math.sqrt(longest);
    this.typicalRadius = typicalRadius;
    this.isSorted = false;
  }

  /** Copies one entity's coordinates, and says whether they are numbers. */
  read(entity: Entity, coordinates: Float64Array, at: number): boolean {
    this.locateSafely(entity, coordinates, at);
    return areFinite(coordinates, at);
  }

  private locateSafely(entity: Entity | undefined, coordinates: Float64Array, at: number): void {
    try {
      if (entity) this.locate(entity, coordinates, at);
      else coordinates[at] = NaN;
    } catch {
      coordinates[at] = NaN;
    }
  }

  /** Whether the row is somewhere. */
  private checkPlace(entity: Entity | undefined, row: number): boolean {
    const { coordinates } = this;
    const at = row * AXES;
    const isPlaced = areFinite(coordinates, at);
    const isLost = entity !== undefined && !isPlaced;
    if (isLost && !this.reported.has(row))
      this.report(new TypeError(`The position of ${nameOf(entity)} is not finite numbers, so only its owner sees it`));
    this.reported.toggle(row, isLost);
    if (!isPlaced) {
      coordinates[at] = NaN;
      coordinates[at + 1] = coordinates[at + 2] = 0;
    }
    return isPlaced;
  }
}
