import { Input, Networked, Synchronized, t, type ValueOf, type Vec2 } from "tickwire";
import { TickTimer } from "tickwire/gameplay";
import { Actor, type Attack, MAX_HEALTH } from "./actor.js";
import { Contestant } from "./contestant.js";
import { Level } from "./level.js";
import { Bullets } from "./projectiles.js";
import { distance, moveToward, polar } from "./vector.js";
import { WEAPON_NAMES, type WeaponName } from "./weapon-names.js";
import { type Beam, beamType, WEAPONS } from "./weapons.js";

export const MAX_AMMO = 60;
export const SPEED = 250;
export const RELOAD_SECONDS = 1.2;
export const RESPAWN_SECONDS = 2;
const ACCELERATION = 2200;
/** A pad this far from every enemy is safe enough, and one further off only means a longer walk. */
const SAFE_DISTANCE = 450;

const orders = t.struct({
  move: t.vec2(t.int(-1, 1)),
  aim: t.angle(12),
  trigger: t.bool(),
  weapon: t.enum(WEAPON_NAMES),
  dash: t.press(),
});
export type Orders = ValueOf<typeof orders>;

/** Moves and shoots by its input. The world runs `fixedUpdate`, and the owner's client predicts with the same code. */
@Synchronized
export abstract class Fighter extends Actor {
  @Input(orders) input: Orders = { move: { x: 0, y: 0 }, aim: 0, trigger: false, weapon: "plasma", dash: false };

  @Networked(t.ref(() => Contestant)) contestant: Contestant | undefined = undefined;
  @Networked(t.enum(WEAPON_NAMES)) weapon: WeaponName = "plasma";
  @Networked(t.ref(() => Bullets)) bullets: Bullets | undefined = undefined;
  @Networked(beamType) beam: Beam = { tick: 0, from: { x: 0, y: 0 }, to: { x: 0, y: 0 } };

  // Only fields roll back, so whatever a tick remembers is one, though nobody else needs it.
  @Networked(t.int(0, MAX_AMMO), { to: "owner" }) ammo = MAX_AMMO;
  @Networked(t.vec2(t.float(-1000, 1000, 1)), { to: "owner" }) velocity: Vec2 = { x: 0, y: 0 };
  @Networked(TickTimer.type, { to: "owner" }) cooldown = new TickTimer();
  @Networked(TickTimer.type, { to: "owner" }) reload = new TickTimer();

  readonly radius = 18;
  private readonly respawn = new TickTimer();

  @Networked(t.bool(), { to: "owner" }) get isReloading(): boolean {
    return this.reload.isRunning(this);
  }

  override onSpawned(): void {
    // As a sub-object, the buffer is seen by whoever sees the fighter, and goes with it.
    if (this.net.hasStateAuthority) this.bullets = this.net.world!.spawn(Bullets, {}, { parent: this });
  }

  override fixedUpdate(dt: number): void {
    if (this.isAlive) {
      this.move(dt);
      this.handleWeapon();
    } else if (this.respawn.hasExpired(this)) {
      this.enter();
    }
  }

  /** Starts a new life, on a pad that is out of the enemies' way. */
  enter(): void {
    const { enemies } = this;
    const misfit = (pad: Vec2): number =>
      Math.abs(SAFE_DISTANCE - Math.min(2 * SAFE_DISTANCE, ...enemies.map(({ position }) => distance(pad, position))));
    this.teleport(Level.in(this.net.world!).spawnPads.toSorted((a, b) => misfit(a) - misfit(b))[0]);
    this.velocity = { x: 0, y: 0 };
    this.health = MAX_HEALTH;
    this.refill();
  }

  refill(): void {
    this.ammo = MAX_AMMO;
    this.reload.stop();
  }

  protected get enemies(): Fighter[] {
    return [...this.net.world!.of(Fighter)].filter((other) => other !== this && other.isAlive);
  }

  protected onKilled({ shooter, cause }: Attack): void {
    this.respawn.start(this, RESPAWN_SECONDS);
    if (shooter instanceof Fighter && this.contestant) shooter.contestant?.scoreKill(this.contestant, cause);
  }

  protected move(dt: number): void {
    const { move, aim } = this.input;
    const wanted = polar(Math.atan2(move.y, move.x), move.x || move.y ? SPEED : 0);
    this.velocity = moveToward(this.velocity, wanted, ACCELERATION * dt);
    const step = { x: this.velocity.x * dt, y: this.velocity.y * dt };
    this.position = Level.in(this.net.world!).slide(this.position, step, this.radius);
    this.rotation = aim;
  }

  private handleWeapon(): void {
    this.weapon = this.input.weapon;
    const weapon = WEAPONS[this.weapon];
    if (this.reload.hasExpired(this)) this.refill();
    if (this.isReloading) return;
    if (this.ammo < weapon.ammoCost) {
      this.reload.start(this, RELOAD_SECONDS);
    } else if (this.input.trigger && !this.cooldown.isRunning(this)) {
      this.ammo -= weapon.ammoCost;
      this.cooldown.start(this, weapon.secondsPerShot);
      weapon.shoot(this);
    }
  }
}
