import type { Observable } from "rxjs";
import type { Timeline, Vec2 } from "tickwire";
import type { Orders } from "./game/fighter.js";
import type { Player } from "./game/player.js";
import { bearing } from "./game/vector.js";
import type { WeaponName } from "./game/weapon-names.js";
import type { Camera } from "./view/camera.js";

/** Turns the keyboard and the pointer into the input of this client's fighter. */
export class Controls {
  private readonly keys = new Set<string>();
  private pointer: Vec2 = { x: innerWidth, y: innerHeight / 2 };
  private me: Player | undefined;
  /** A new round's fighter starts with neutral input, and must be told what is still held. */
  private held: Partial<Orders> = {};

  constructor(
    surface: HTMLElement,
    private readonly timeline: Timeline,
    private readonly camera: Camera,
    me$: Observable<Player>,
    weapon$: Observable<WeaponName>,
  ) {
    me$.subscribe((me) => {
      this.me = me;
      this.give(this.held);
    });
    weapon$.subscribe((weapon) => this.hold({ weapon }));

    surface.addEventListener("pointerdown", () => this.hold({ trigger: true }));
    addEventListener("pointerup", () => this.hold({ trigger: false }));
    addEventListener("pointermove", ({ clientX, clientY }) => (this.pointer = { x: clientX, y: clientY }));
    addEventListener("keydown", ({ code, repeat }) => {
      if (code === "Space" && !repeat) this.give({ dash: true });
      this.keys.add(code);
      this.steer();
    });
    addEventListener("keyup", ({ code }) => {
      this.keys.delete(code);
      this.steer();
    });
    addEventListener("blur", () => {
      this.keys.clear();
      this.hold({ move: { x: 0, y: 0 }, trigger: false });
    });
  }

  /** Call on each frame, as the ground moves under a pointer that is at rest. */
  aim(): void {
    if (!this.me?.net.isSpawned) return;
    this.give({ aim: bearing(this.timeline.render(this.me, "position"), this.camera.toWorld(this.pointer)) });
  }

  private steer(): void {
    const down = (code: string): number => Number(this.keys.has(code));
    this.hold({ move: { x: down("KeyD") - down("KeyA"), y: down("KeyS") - down("KeyW") } });
  }

  private hold(changes: Partial<Orders>): void {
    this.held = { ...this.held, ...changes };
    this.give(changes);
  }

  private give(changes: Partial<Orders>): void {
    if (this.me?.net.isSpawned) this.timeline.input(this.me, "input", changes);
  }
}
