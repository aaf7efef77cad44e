import type { Timeline, Vec3 } from "../index.js";
import { cast, type Ray } from "./ballistics.js";
import type { Flight } from "./flights.js";
import { plus, pointAlong, toVec3 } from "./geometry.js";

/** What steering was missed fades to a third in this long. */
const FADE_SECONDS = 0.06;
/** The world may see a hit this many ticks after the client did. */
const VERDICT_TICKS = 2;
const ZERO: Vec3 = { x: 0, y: 0, z: 0 };

/** Guesses where a predicted shot is, a round trip before the world says. */
export class Foresight {
  private age = 0;
  private position: Vec3;
  /** How far steering has taken the shot off its trajectory: as drawn, and as last heard. */
  private offset = ZERO;
  private heard = { age: 0, offset: ZERO, drift: ZERO };
  private stoppedUntil = 0;

  constructor(
    private readonly flight: Flight,
    private readonly timeline: Timeline,
  ) {
    this.position = flight.origin;
  }

  /** Undefined while the shot seems to have hit something. If the world disagrees, it flies on. */
  advance(age: number): Vec3 | undefined {
    const { flight, timeline, position: from } = this;
    const { replica: world } = timeline;
    const { trajectory, raycast } = flight.ballistics;
    if (flight.steered && !flight.end) this.steer(age);
    const to = plus(trajectory(flight.origin, flight.velocity, age), this.offset, 1);
    this.age = age;
    this.position = to;
    if (world.tick < this.stoppedUntil) return undefined;
    const read: Ray["read"] = (target, field) => timeline.render(target, field);
    if (!cast({ from, to, world, shooter: world.find(flight.shooterId), read }, raycast)) return to;
    this.stoppedUntil = timeline.localTime + VERDICT_TICKS;
    return undefined;
  }

  private steer(age: number): void {
    const { steered, ballistics, origin, velocity } = this.flight;
    const { tick, deltaTime } = this.timeline.replica;
    const heardAge = (tick - steered!.fireTick) * deltaTime;
    if (heardAge > this.heard.age) {
      const offset = plus(toVec3(steered!.position), ballistics.trajectory(origin, velocity, heardAge), -1);
      const drift = plus(ZERO, plus(offset, this.heard.offset, -1), 1 / (heardAge - this.heard.age));
      this.heard = { age: heardAge, offset, drift };
    }
    const { offset, drift } = this.heard;
    const from = plus(this.offset, drift, age - this.age);
    const to = plus(offset, drift, age - this.heard.age);
    this.offset = pointAlong({ from, to }, 1 - Math.exp((this.age - age) / FADE_SECONDS));
  }
}
