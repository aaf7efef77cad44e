import { decorate, Entity, Networked, Rpc, Synced, Synchronized, t } from "../index.js";
import { type Ballistics, type Impact, settled, type Shot, sweep } from "./ballistics.js";
import { type Point, toVec3 } from "./geometry.js";
import { worldOf } from "./surroundings.js";

/** A flight this short may fall between two frames. */
const BRIEF_TICKS = 3;

/** A shot that is an entity of its own. Extend `transformProjectile(…)` or `dataProjectile(…)`. */
export abstract class Projectile extends Entity implements Shot {
  shooterId = 0;
  fireTick = 0;
  origin: Point = { x: 0, y: 0, z: 0 };
  velocity: Point = { x: 0, y: 0, z: 0 };
  /** Where and when it hit, in seconds since it was fired. It is set in the tick that it despawns. */
  impact: { point: Point; age: number } | undefined = undefined;
  /** The tick from which `origin` and `velocity` count. */
  protected launchTick: number | undefined = undefined;
  protected sweptTick: number | undefined = undefined;

  constructor(readonly ballistics: Required<Ballistics>) {
    super();
  }

  /** Runs only on the authority. */
  abstract onHit(impact: Impact): void;

  override fixedUpdate(dt: number): void {
    const { tick } = this.net;
    if (tick <= this.fireTick) return;
    const launch = this.launchTick ?? this.fireTick;
    const flown = (launch - this.fireTick) * dt;
    const left = this.ballistics.lifetime - flown;
    const from = Math.max(0, (this.sweptTick ?? tick - 1) - launch) * dt;
    const { end, impact, age } = sweep(
      worldOf(this),
      this.ballistics,
      this,
      Math.min(from, left),
      Math.min((tick - launch) * dt, left),
    );
    this.sweptTick = tick;
    this.moveTo(end);
    if (impact) this.impact = { point: end, age: flown + age };
    if (impact && tick - this.fireTick <= BRIEF_TICKS) this.announceImpact();
    if (impact || age >= left - 1e-9) this.net.despawn();
    if (impact) this.onHit(impact);
  }

  /** An entity that comes and goes between two frames is sent only for the sake of a call. */
  protected announceImpact(): void {}

  protected moveTo(_point: Point): void {}
}

/** A projectile whose position replicates on every tick, so that it can be steered. */
export abstract class TransformProjectile extends Projectile {
  position: Point = { x: 0, y: 0, z: 0 };

  /** Flies on from where it is, with another velocity. */
  redirect(velocity: Point): void {
    this.origin = toVec3(this.position);
    this.velocity = toVec3(velocity);
    this.launchTick = this.sweptTick ?? this.fireTick;
  }

  protected override moveTo(point: Point): void {
    Object.assign(this.position, point);
  }
}

function declareProjectile<C extends abstract new () => Projectile>(
  Base: C,
  fields: Record<string, object | object[]>,
): C {
  decorate(Projectile, { announceImpact: Rpc({ to: "observers" }) });
  return decorate(Base, fields, Synchronized());
}

function commonFields({ position }: Required<Ballistics>): Record<string, object | object[]> {
  return {
    shooterId: [Synced(0, { oneTime: true }), Networked(t.counter())],
    fireTick: [Synced(1, { oneTime: true }), Networked(t.counter())],
    impact: Networked(t.optional(t.struct({ point: position, age: t.float32() }))),
  };
}

/** A base class for a shot with a synced transform. */
export function transformProjectile(options: Ballistics): abstract new () => TransformProjectile {
  const ballistics = settled(options);
  abstract class Base extends TransformProjectile {
    constructor() {
      super(ballistics);
    }
  }
  const fields = {
    ...commonFields(ballistics),
    position: Networked(ballistics.position),
    // Only whoever may come to simulate it needs these.
    origin: Networked(ballistics.position, { to: "owner" }),
    velocity: Networked(ballistics.velocity, { to: "owner" }),
    launchTick: Networked(t.optional(t.counter()), { to: "owner" }),
  };
  return declareProjectile(Base, fields);
}

/** A base class for a shot that sends only how it was fired, and is worked out from that. */
export function dataProjectile(options: Ballistics): abstract new () => Projectile {
  const ballistics = settled(options);
  abstract class Base extends Projectile {
    constructor() {
      super(ballistics);
    }
  }
  const fields = {
    ...commonFields(ballistics),
    origin: Networked(ballistics.position),
    velocity: Networked(ballistics.velocity),
  };
  return declareProjectile(Base, fields);
}
