import type { EntityClass, Timeline, Vec3 } from "../index.js";
import type { Shot } from "./ballistics.js";
import { type Flight, Flights } from "./flights.js";
import { Foresight } from "./foresight.js";
import { pointAlong, toVec3 } from "./geometry.js";
import type { Projectile } from "./projectile.js";
import type { ShotBuffer } from "./shot-buffer.js";

/** How the game draws one class of shots. A visual is whatever it likes: a sprite, a mesh, a record. */
export interface ShotRenderer<Visual> {
  /** Called only when the pool is empty. */
  create(): Visual;
  /** Shows the visual here. `previous` is where it was last shown, or for a new shot the same point. */
  place(visual: Visual, position: Vec3, previous: Vec3, shot: Shot): void;
  /** Hides it, and it goes back to the pool. `impact` is the authority's own point, if the shot hit. */
  release(visual: Visual, impact: Vec3 | undefined): void;
}

interface Shown<Visual> {
  readonly visual: Visual;
  position: Vec3;
  age: number;
}

/** Draws the shots of a projectile or buffer class with pooled visuals, each at its right moment. */
export class ShotVisuals<Visual> {
  private readonly flights: Flights;
  private readonly shown = new Map<Flight, Shown<Visual>>();
  private readonly foresights = new WeakMap<Flight, Foresight>();
  private readonly pool: Visual[] = [];

  constructor(
    private readonly timeline: Timeline,
    Class: EntityClass<Projectile | ShotBuffer>,
    private readonly renderer: ShotRenderer<Visual>,
  ) {
    this.flights = new Flights(timeline.replica, Class);
  }

  /** Call once for each animation frame, after `timeline.advance()`. */
  update(): void {
    const { flights, timeline } = this;
    const isClosed = timeline.replica.peerId === undefined;
    for (const flight of flights.all) {
      const isLocal = flight.kind !== "remote";
      const age = ((isLocal ? timeline.localTime : timeline.remoteTime) - flight.fireTick) * timeline.replica.deltaTime;
      const { end, ballistics } = flight;
      if (isClosed || age >= (end?.age ?? ballistics.lifetime) || flights.isRefuted(flight))
        this.finish(flight, isClosed ? undefined : end?.point);
      // Local time is a tick behind the simulation, and a player's own shot should not wait for it.
      else if (age >= 0 || isLocal) this.place(flight, Math.max(0, age));
    }
    if (this.shown.size > flights.all.size)
      for (const flight of this.shown.keys()) if (!flights.all.has(flight)) this.finish(flight, undefined);
  }

  /** Releases every visual, and stops following the replica. */
  close(): void {
    this.flights.subscription.unsubscribe();
    for (const flight of [...this.flights.all, ...this.shown.keys()]) this.finish(flight, undefined);
  }

  private place(flight: Flight, age: number): void {
    let shown = this.shown.get(flight);
    const position = this.positionOf(flight, age, shown);
    if (!position) return this.hide(flight, undefined);
    if (!shown) this.shown.set(flight, (shown = { visual: this.takeVisual(), position, age }));
    this.renderer.place(shown.visual, position, shown.position, flight);
    shown.position = position;
    shown.age = age;
  }

  private positionOf(flight: Flight, age: number, shown: Shown<Visual> | undefined): Vec3 | undefined {
    const { steered, ballistics, end } = flight;
    if (flight.kind === "predicted") {
      if (!this.foresights.has(flight)) this.foresights.set(flight, new Foresight(flight, this.timeline));
      return this.foresights.get(flight)!.advance(age);
    }
    if (!steered) return ballistics.trajectory(flight.origin, flight.velocity, age);
    if (!end) return toVec3(this.timeline.render(steered, "position"));
    // It despawned ahead of the moment that is being drawn, so it covers the rest in a line.
    const to = toVec3(steered.position);
    return shown ? pointAlong({ from: shown.position, to }, (age - shown.age) / (end.age - shown.age)) : to;
  }

  private finish(flight: Flight, impact: Vec3 | undefined): void {
    this.flights.remove(flight);
    this.hide(flight, impact);
  }

  private hide(flight: Flight, impact: Vec3 | undefined): void {
    const shown = this.shown.get(flight);
    this.shown.delete(flight);
    // A hit can be over before it was ever drawn, or be confirmed after it was foreseen.
    if (!shown && !impact) return;
    const visual = shown ? shown.visual : this.takeVisual();
    this.renderer.release(visual, impact);
    this.pool.push(visual);
  }

  private takeVisual(): Visual {
    return this.pool.length > 0 ? this.pool.pop()! : this.renderer.create();
  }
}
