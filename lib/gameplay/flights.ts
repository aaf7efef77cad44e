import { Subscription } from "rxjs";
import type { Entity, EntityClass, Replica, Vec3 } from "../index.js";
import type { Ballistics, Shot } from "./ballistics.js";
import { type PredictedShot, predictedShotsOf } from "./fire.js";
import { type Point, toVec3 } from "./geometry.js";
import { type Projectile, TransformProjectile } from "./projectile.js";
import { ShotBuffer } from "./shot-buffer.js";

/** A predicted shot and the real one are the same if their fire ticks are within this long. */
const MATCH_SECONDS = 0.25;

/** What a client knows of one shot. It is a copy, as a buffer's slot goes on to later shots. */
export interface Flight {
  shooterId: number;
  fireTick: number;
  origin: Vec3;
  velocity: Vec3;
  readonly ballistics: Required<Ballistics>;
  /** This client's own shots fly in local time. A predicted one is a round trip ahead of its entity. */
  readonly kind: "remote" | "authored" | "predicted";
  isConfirmed: boolean;
  /** The entity to follow, for a shot that may be steered. */
  steered?: TransformProjectile;
  /** In seconds since it was fired. */
  end?: { readonly age: number; readonly point: Vec3 | undefined };
}

/** Follows the shots of one class through a replica's streams, and merges predicted with real ones. */
export class Flights {
  readonly all = new Set<Flight>();
  readonly subscription = new Subscription();
  private readonly unconfirmed = new Set<Flight>();
  private readonly byProjectile = new Map<Entity, Flight>();
  private readonly byBuffer = new Map<Entity, Map<number, Flight>>();

  constructor(
    private readonly replica: Replica,
    private readonly Class: EntityClass<Projectile | ShotBuffer>,
  ) {
    const { spawned$, despawned$ } = replica.of(Class);
    this.subscription.add(
      spawned$.subscribe((entity) =>
        entity instanceof ShotBuffer ? this.followBuffer(entity) : this.followProjectile(entity),
      ),
    );
    this.subscription.add(despawned$.subscribe(({ entity }) => this.onDespawned(entity)));
    this.subscription.add(predictedShotsOf(replica).subscribe((shot) => this.predict(shot)));
  }

  /** Whether the world has had time to confirm a predicted shot, and has not. */
  isRefuted({ isConfirmed, fireTick }: Flight): boolean {
    return !isConfirmed && this.replica.tick > fireTick + MATCH_SECONDS * this.replica.tickRate;
  }

  remove(flight: Flight): void {
    this.all.delete(flight);
    this.unconfirmed.delete(flight);
  }

  private predict({ weapon, ...shot }: PredictedShot): void {
    const source = weapon instanceof ShotBuffer ? weapon : new weapon();
    if (source instanceof this.Class) this.unconfirmed.add(this.add(shot, source.ballistics, "predicted"));
  }

  private add(shot: Shot, ballistics: Required<Ballistics>, kind: Flight["kind"]): Flight {
    const { shooterId, fireTick } = shot;
    const flight = {
      shooterId,
      fireTick,
      origin: toVec3(shot.origin),
      velocity: toVec3(shot.velocity),
      ballistics,
      kind,
      isConfirmed: kind !== "predicted",
    };
    // With nothing drawing them, as in a hidden tab, old flights would pile up. They are in order of age.
    for (const old of this.all) {
      if ((this.replica.tick - old.fireTick) * this.replica.deltaTime < 2 * old.ballistics.lifetime + 1) break;
      this.remove(old);
    }
    this.all.add(flight);
    return flight;
  }

  private confirm(shot: Shot, source: Projectile | ShotBuffer): Flight {
    let match: Flight | undefined;
    const gap = ({ fireTick }: Flight) => Math.abs(fireTick - shot.fireTick);
    for (const flight of this.unconfirmed) {
      const isNear = flight.shooterId === shot.shooterId && gap(flight) <= MATCH_SECONDS * this.replica.tickRate;
      if (isNear && (!match || gap(flight) < gap(match))) match = flight;
    }
    if (!match) return this.add(shot, source.ballistics, source.net.hasStateAuthority ? "authored" : "remote");
    this.unconfirmed.delete(match);
    match.isConfirmed = true;
    // A steered shot does not tell observers how it was fired.
    if (!(source instanceof TransformProjectile))
      Object.assign(match, { origin: toVec3(shot.origin), velocity: toVec3(shot.velocity) });
    return match;
  }

  private followProjectile(projectile: Projectile): void {
    const flight = this.confirm(projectile, projectile);
    if (projectile instanceof TransformProjectile) {
      flight.steered = projectile;
      // Positions that an owner relays reach the world a little before the tick that they are of.
      if (flight.kind === "remote") flight.fireTick = Math.min(flight.fireTick, this.replica.tick);
    }
    this.byProjectile.set(projectile, flight);
  }

  private followBuffer(buffer: ShotBuffer): void {
    const { replica } = this;
    const flights = new Map<number, Flight>();
    this.byBuffer.set(buffer, flights);
    let next: number | undefined;
    const refresh = (): void => {
      for (let sequence = Math.max(next ?? 0, buffer.oldest); sequence < buffer.fired; sequence++) {
        const slot = buffer.shot(sequence)!;
        const isOver =
          slot.hitStep !== 0 || (replica.tick - slot.fireTick) * replica.deltaTime > buffer.ballistics.lifetime;
        // A late joiner is not shown what ended before it came.
        if (next !== undefined || !isOver) flights.set(sequence, this.confirm(slot, buffer));
      }
      next = buffer.fired;
      for (const [sequence, flight] of flights) {
        const slot = buffer.shot(sequence);
        if (slot?.hitStep) end(flight, buffer.hitAge(slot)!, buffer.hitPointOf(slot));
        if (!slot || flight.end || !this.all.has(flight)) flights.delete(sequence);
      }
    };
    this.subscription.add(replica.watch(buffer, "fired").subscribe(refresh));
    this.subscription.add(replica.watch(buffer, "hits").subscribe(refresh));
  }

  private onDespawned(entity: Projectile | ShotBuffer): void {
    const flight = this.byProjectile.get(entity);
    const { impact } = entity as Partial<Projectile>;
    for (const ended of flight ? [flight] : (this.byBuffer.get(entity)?.values() ?? [])) {
      end(
        ended,
        impact?.age ?? Math.min(ended.ballistics.lifetime, (entity.net.tick - ended.fireTick) * this.replica.deltaTime),
        impact?.point,
      );
    }
    this.byProjectile.delete(entity);
    this.byBuffer.delete(entity);
  }
}

function end(flight: Flight, age: number, point: Point | undefined): void {
  flight.end = { age, point: point && toVec3(point) };
}
