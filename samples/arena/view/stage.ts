import type { Timeline } from "tickwire";
import type { ShotVisuals } from "tickwire/gameplay";
import type { Actor } from "../game/actor.js";
import { Barrel } from "../game/barrel.js";
import { BLAST_RADIUS } from "../game/combat.js";
import { Fighter } from "../game/fighter.js";
import type { ArenaMap } from "../game/maps.js";
import { Pickup } from "../game/pickups.js";
import { type Box, wallsOf } from "../game/tiles.js";
import { Camera } from "./camera.js";
import { Effects } from "./effects.js";
import { drawBeam, drawFighter, drawNameplate, hueOf } from "./fighters.js";
import { Floor } from "./floor.js";
import { drawMinimap } from "./minimap.js";
import type { Pen } from "./paint.js";
import { BARREL_HUE, drawBarrel, drawPickup } from "./props.js";
import { shotVisuals } from "./shots.js";
import { drawWalls } from "./walls.js";

const WRECK_RADIUS = 70;
const VOID_COLOR = "#090c18";

interface Scenery {
  readonly floor: Floor;
  readonly walls: readonly Box[];
  readonly hue: number;
}

/** Draws what a replica holds, layer by layer. */
export class Stage {
  readonly camera = new Camera();
  private readonly effects = new Effects();
  private readonly pen: Pen;
  private readonly minimapPen: Pen;
  private readonly shots: ShotVisuals<unknown>[];
  private scenery: Scenery | undefined;

  constructor(
    canvas: HTMLCanvasElement,
    minimap: HTMLCanvasElement,
    private readonly timeline: Timeline,
  ) {
    this.pen = canvas.getContext("2d", { alpha: false })!;
    this.minimapPen = minimap.getContext("2d")!;
    this.shots = shotVisuals(this.pen, timeline, this.effects);

    timeline.replica.of(Fighter).updated$.subscribe(({ entity, changes }) => {
      if (changes.health === 0) this.blowUp(entity, hueOf(entity), WRECK_RADIUS);
    });
    // A barrel also despawns when it goes out of range, and with its round.
    timeline.replica.of(Barrel).despawned$.subscribe(({ entity, reason }) => {
      if (reason === "despawned") this.blowUp(entity, BARREL_HUE, BLAST_RADIUS);
    });
  }

  load(map: ArenaMap): void {
    this.scenery = { floor: new Floor(map), walls: wallsOf(map), hue: map.hue };
  }

  draw(seconds: number): void {
    if (!this.scenery) return;
    const { pen, timeline, camera } = this;
    const { floor, walls, hue } = this.scenery;
    const fighters = [...timeline.replica.of(Fighter)];
    const me = fighters.find(({ net }) => net.hasInputAuthority);
    if (me) camera.center = timeline.render(me, "position");

    this.beginFrame();
    floor.draw(pen);
    for (const pickup of timeline.replica.of(Pickup)) drawPickup(pen, pickup, seconds);
    for (const barrel of timeline.replica.of(Barrel)) drawBarrel(pen, barrel);
    for (const visuals of this.shots) visuals.update();
    for (const fighter of fighters) drawBeam(pen, timeline, fighter);
    for (const fighter of fighters) drawFighter(pen, timeline, fighter);
    drawWalls(pen, walls, hue, camera);
    this.effects.draw(pen);
    for (const fighter of fighters) drawNameplate(pen, timeline, fighter);
    drawMinimap(this.minimapPen, timeline, walls, hue, camera.center);
  }

  private blowUp({ position }: Actor, hue: number, radius: number): void {
    this.effects.explosion({ ...position }, hue, radius);
    this.scenery?.floor.scorch(position, radius * 0.7);
  }

  private beginFrame(): void {
    const { pen, camera } = this;
    const size = {
      width: Math.round(innerWidth * devicePixelRatio),
      height: Math.round(innerHeight * devicePixelRatio),
    };
    if (pen.canvas.width !== size.width || pen.canvas.height !== size.height) Object.assign(pen.canvas, size);
    pen.reset();
    pen.fillStyle = VOID_COLOR;
    pen.fillRect(0, 0, size.width, size.height);
    pen.lineCap = pen.lineJoin = "round";
    pen.translate(size.width / 2, size.height / 2);
    pen.scale(camera.zoom * devicePixelRatio, camera.zoom * devicePixelRatio);
    pen.translate(-camera.center.x, -camera.center.y);
  }
}
