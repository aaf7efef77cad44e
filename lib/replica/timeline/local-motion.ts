import type { Field } from "../../schema/blueprint.js";
import type { Scope } from "../../schema/field-type.js";
import { valueOf } from "../../state/assign.js";
import type { Entity } from "../../state/entity.js";

/** A correction fades to a third in this long. */
const FADE_SECONDS = 0.1;

interface Drift {
  /** The error is `to - from`, as of `time`. */
  readonly from: unknown;
  readonly to: unknown;
  readonly time: number;
}

/** Renders an entity that this client simulates: between its last two ticks, with corrections fading. */
export class LocalMotion {
  /** Only the fields that are rendered. */
  private readonly previous = new Map<Field, unknown>();
  private readonly drifts = new Map<Field, Drift>();
  private teleports = 0;

  constructor(
    private readonly entity: Entity,
    private readonly scope: Scope,
    private readonly tickRate: number,
  ) {}

  beforeTick(): void {
    for (const field of this.previous.keys()) this.previous.set(field, this.copyOf(field));
    if (this.hasJumped) this.drifts.clear();
    this.teleports = this.entity.net.meta.teleports;
  }

  /** Runs a rollback, and keeps what is shown from jumping, unless the entity teleported. */
  correct(time: number, isTeleport: boolean): () => void {
    const shown = Array.from(
      this.previous.keys(),
      (field) => [field, this.withDrift(field, this.copyOf(field), time, undefined)] as const,
    );
    return () => {
      this.drifts.clear();
      if (!isTeleport) for (const [field, to] of shown) this.drifts.set(field, { from: this.copyOf(field), to, time });
    };
  }

  /** `fraction` is how far `time` is into the next tick. */
  render(field: Field, time: number, fraction: number, out: unknown): unknown {
    const current = this.copyOf(field);
    if (!this.previous.has(field)) this.previous.set(field, current);
    if (this.hasJumped) return field.type.nudge(current, current, current, 0, out);
    const previous = this.previous.get(field);
    const between = field.type.nudge(current, current, previous, 1 - fraction, undefined);
    return this.withDrift(field, between, time, out);
  }

  private get hasJumped(): boolean {
    return this.teleports !== this.entity.net.meta.teleports;
  }

  private withDrift(field: Field, value: unknown, time: number, out: unknown): unknown {
    const { from, to, time: since } = this.drifts.get(field) ?? { from: value, to: value, time };
    return field.type.nudge(value, from, to, Math.exp((since - time) / (FADE_SECONDS * this.tickRate)), out);
  }

  private copyOf(field: Field): unknown {
    const { type } = field;
    const value = valueOf(this.entity, field);
    if (!type.isMutable) return value;
    const cells = type.flatten(value, this.scope);
    return cells ? type.read(cells, 0, undefined, this.scope) : value;
  }
}
