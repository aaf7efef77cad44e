import { decorate, Entity, Networked, Synced, Synchronized, t, type Vec3 } from "../index.js";
import { type Ballistics, type Impact, settled, type Shot, sweep } from "./ballistics.js";
import { type Point, toVec3 } from "./geometry.js";
import { tickRateOf, worldOf } from "./surroundings.js";

/** Room for bursts above the steady rate. */
const HEADROOM = 1.25;
/** The moment of a hit goes as a share of the lifetime, in this many steps. 0 is no hit. */
const HIT_STEPS = 1023;

/** A shot in a buffer. */
export interface Slot extends Shot {
  hitStep: number;
  /** The same as `origin` for a hit beyond the range of the position's type. */
  hitPoint: Point;
}

/** Shots as a ring of records on one entity. Extend `shotBuffer(…)`. */
export abstract class ShotBuffer extends Entity {
  /** The shot with sequence number n is at n % capacity, until the ring comes round again. */
  slots: Slot[] = [];
  /** How many shots have been fired, and how many have hit. Neither wraps. */
  fired = 0;
  hits = 0;
  private sweptTick: number | undefined = undefined;

  constructor(
    readonly ballistics: Required<Ballistics>,
    readonly capacity: number,
  ) {
    super();
  }

  /** Runs only on the authority. */
  abstract onHit(impact: Impact): void;

  /** The lowest sequence number that is still in the ring. */
  get oldest(): number {
    return Math.max(0, this.fired - this.capacity);
  }

  /** Undefined once its slot has gone to a later shot. */
  shot(sequence: number): Slot | undefined {
    return sequence >= this.oldest && sequence < this.fired ? this.slots[sequence % this.capacity] : undefined;
  }

  /** The seconds from firing to the hit, if there was one. */
  hitAge({ hitStep }: Slot): number | undefined {
    return hitStep === 0 ? undefined : (hitStep / HIT_STEPS) * this.ballistics.lifetime;
  }

  /** Where a shot that has hit did so. */
  hitPointOf(slot: Slot): Vec3 {
    const [point, origin] = [toVec3(slot.hitPoint), toVec3(slot.origin)];
    const isGiven = point.x !== origin.x || point.y !== origin.y || point.z !== origin.z;
    return isGiven ? point : this.ballistics.trajectory(origin, toVec3(slot.velocity), this.hitAge(slot) ?? 0);
  }

  /** Use `fire`, which also predicts. */
  add({ shooterId, fireTick, origin, velocity }: Shot): void {
    // One value that does not fit would hold back the whole ring.
    this.requireFit("position", origin);
    this.requireFit("velocity", velocity);
    const index = this.fired % this.capacity;
    const old = this.slots[index];
    if (old && this.isFlying(old, this.sweptTick ?? this.net.tick - 1)) {
      throw new RangeError(
        `All ${this.capacity} shots of this ${this.net.type} are in flight: raise its fireRate, or fire less often`,
      );
    }
    // The old hit point stays, as clearing it would cost bytes.
    const hitPoint = old?.hitPoint ?? toVec3(origin);
    this.slots[index] = {
      shooterId,
      fireTick,
      origin: toVec3(origin),
      velocity: toVec3(velocity),
      hitStep: 0,
      hitPoint,
    };
    this.fired++;
    this.net.markDirty("slots");
  }

  override fixedUpdate(dt: number): void {
    const { tick } = this.net;
    const { lifetime } = this.ballistics;
    const last = this.sweptTick ?? tick - 1;
    for (let sequence = this.oldest, end = this.fired; sequence < end; sequence++) {
      const slot = this.shot(sequence);
      if (!slot || tick <= slot.fireTick || !this.isFlying(slot, last)) continue;
      const { impact, age } = sweep(
        worldOf(this),
        this.ballistics,
        slot,
        Math.max(0, last - slot.fireTick) * dt,
        Math.min(lifetime, (tick - slot.fireTick) * dt),
      );
      if (!impact) continue;
      slot.hitStep = Math.max(1, Math.round((age / lifetime) * HIT_STEPS));
      slot.hitPoint = this.ballistics.position.fits(impact.point) ? impact.point : toVec3(slot.origin);
      this.hits++;
      this.net.markDirty("slots");
      this.onHit(impact);
    }
    this.sweptTick = tick;
  }

  private requireFit(option: "position" | "velocity", point: Point): void {
    const { x, y, z } = toVec3(point);
    if (!this.ballistics[option].fits({ x, y, z }))
      throw new RangeError(
        `A shot's ${option} of (${x}, ${y}, ${z}) does not fit the ${option} type of ${this.net.type}`,
      );
  }

  // Expiry follows from the fire tick, so it costs no bytes.
  private isFlying({ hitStep, fireTick }: Slot, tick: number): boolean {
    return hitStep === 0 && (tick - fireTick) / tickRateOf(this) < this.ballistics.lifetime - 1e-9;
  }
}

/** A base class for a ring buffer. `fireRate` is the most shots a second, from all who share it. */
export function shotBuffer(options: Ballistics & { readonly fireRate: number }): abstract new () => ShotBuffer {
  const ballistics = settled(options);
  if (!(options.fireRate > 0))
    throw new RangeError(`A shot buffer's fireRate must be above 0, not ${options.fireRate}`);
  const capacity = Math.ceil(options.fireRate * ballistics.lifetime * HEADROOM) + 2;
  abstract class Base extends ShotBuffer {
    constructor() {
      super(ballistics, capacity);
    }
  }
  const slot = t.struct({
    shooterId: t.counter(),
    fireTick: t.counter(),
    origin: ballistics.position,
    velocity: ballistics.velocity,
    hitStep: t.int(0, HIT_STEPS),
    hitPoint: ballistics.position,
  });
  const fields = {
    slots: [Synced(0, { manual: true }), Networked(t.array(slot, capacity))],
    fired: Networked(t.counter()),
    hits: Networked(t.counter()),
  };
  return decorate(Base, fields, Synchronized());
}
