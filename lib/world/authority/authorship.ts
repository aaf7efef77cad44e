import type { Field } from "../../schema/blueprint.js";
import { type Cell, type Cells, sameCell, sameCells } from "../../schema/cells.js";
import type { Scope } from "../../schema/field-type.js";
import { assign, restoreGetters, unshareFields, valueOf } from "../../state/assign.js";
import type { Entity } from "../../state/entity.js";
import type { Session } from "../session.js";
import { withUnseenRefs } from "./unseen-refs.js";

const scratch: Cell[] = [];

/**
 * One client's hold on one entity. It tells the client's writes from the world's own, which win:
 * a field that the world changed or refused is the world's until the client has seen that.
 */
export class Authorship {
  /** The fields that the owner writes. */
  readonly fields: readonly Field[];
  /** Those that the owner is yet to be told to take from the world, and why. */
  readonly corrections = new Set<Field>();
  refusal: string | undefined;
  private readonly accepted: Cells[] = [];
  private readonly correctedAt: number[] = [];

  constructor(
    readonly entity: Entity,
    readonly owner: Session,
    private readonly scope: Scope,
  ) {
    const { blueprint } = entity.net.table;
    this.fields = blueprint.stateFields.filter(({ reachesOwner }) => reachesOwner);
    unshareFields(entity, blueprint, false);
    for (const field of this.fields) {
      this.accepted[field.position] = field.type.emptyCells();
      this.correctedAt[field.position] = 0;
      this.wasChangedHere(field);
    }
  }

  /** Whether the field differs from when this was last asked. */
  wasChangedHere(field: Field): boolean {
    const accepted = this.accepted[field.position];
    for (let i = 0; i < accepted.length; i++) scratch[i] = accepted[i];
    try {
      if (field.type.write(valueOf(this.entity, field), scratch, 0, this.scope)) return false;
    } catch {
      // The capture reports a getter that throws.
      return false;
    }
    if (sameCells(scratch, 0, accepted, 0, accepted.length)) return false;
    for (let i = 0; i < accepted.length; i++) (accepted as Cell[])[i] = scratch[i];
    return true;
  }

  /** Whether a client that had seen this tick wrote the field knowing the world's last word on it. */
  isCurrent(field: Field, seenTick: number): boolean {
    return seenTick >= this.correctedAt[field.position];
  }

  /** Whether the field has this value, as far as the owner can tell: what it cannot see is undefined to it. */
  holds(field: Field, cells: Cells): boolean {
    const { form, name, position } = field;
    // Until the owner's value replaces it, a getter would go on computing here.
    if (form === "getter" && !Object.hasOwn(this.entity, name)) return false;
    const asSeen = this.asSeen(field, this.accepted[position]);
    return asSeen !== undefined && sameCells(asSeen, 0, cells, 0, cells.length);
  }

  /** False if the entity did not end up with that very value. */
  take(field: Field, cells: Cells): boolean {
    const { type, form, position } = field;
    if (type.refs.length > 0) return this.takeRefs(field, cells);
    assign(this.entity, field, cells, this.owner);
    this.wasChangedHere(field);
    // A rounded value can read back as a neighbouring word, which is the same within its precision.
    const isExact = !type.rounds || form === "accessor";
    return !isExact || sameCells(cells, 0, this.accepted[position], 0, cells.length);
  }

  correct(field: Field, frameTick: number): void {
    this.corrections.add(field);
    this.correctedAt[field.position] = frameTick;
  }

  end(): void {
    restoreGetters(this.entity, this.fields);
  }

  /** The owner can neither add nor remove a reference to what it does not see. */
  private takeRefs(field: Field, cells: Cells): boolean {
    const held = this.accepted[field.position];
    const [seen, written] = [this.asSeen(field, held), this.asSeen(field, cells)];
    if (!seen || !written) return false;
    const merged = sameCell(held, seen) ? written : withUnseenRefs(field.type, held, seen, written);
    assign(this.entity, field, merged, this.scope);
    this.wasChangedHere(field);
    return this.holds(field, cells);
  }

  private asSeen({ type }: Field, cells: Cells): Cells | undefined {
    return type.refs.length === 0 ? cells : type.resolvedIn(cells, this.owner);
  }
}
