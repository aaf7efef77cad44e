import { decorate, Entity, Input, Networked, Rpc, Synchronized, t } from "tickwire";

export const MARKUP = '<img src=x onerror="alert(1)">';

@Synchronized
export class Ship extends Entity {
  @Input(t.struct({ thrust: t.press() })) input = { thrust: false };
  @Networked(t.string(64)) name = "";
  @Networked(t.int(0, 100)) health = 100;
  @Networked(t.vec2(t.float(-500, 500, 0.1))) position = { x: 0, y: 0 };
  @Networked(t.map(t.string(), t.uint8())) cargo = new Map([["ore", 3]]);
  @Networked(t.ref(() => Ship)) target: Ship | undefined = undefined;
  @Networked(t.uint8(), { to: "owner" }) ammo = 30;
  @Networked(t.string(), { to: { group: "team" } }) orders = "wait";
  team = "red";

  @Rpc({ args: [t.angle(8)] }) fire(_angle: number) {
    this.ammo--;
  }
}

@Synchronized
export class Rock extends Entity {
  @Networked(t.uint16()) mass = 0;
  @Networked(t.vec2(t.float(-500, 500, 0.1))) position = { x: 0, y: 0 };
  @Networked(t.angle(8)) spin = 0;
  speed = 0;

  fixedUpdate(dt: number) {
    if (this.speed === 0) return;
    this.spin += this.speed * dt;
    this.position = { x: 400 * Math.cos(this.spin), y: 400 * Math.sin(this.spin) };
  }
}

export class Sign extends Entity {
  [MARKUP] = "</td><script>alert(2)</script>";
  tiles = new Uint8Array(50_000);
}
decorate(Sign, { [MARKUP]: Networked(t.string()), tiles: Networked(t.bytes()) }, Synchronized());

export const types = { Ship, Rock, "<b>Sign</b>": Sign };
