import { Synchronized, type Vec2 } from "tickwire";
import { TickTimer } from "tickwire/gameplay";
import { type Orders, Fighter } from "./fighter.js";
import { Level } from "./level.js";
import { ahead, bearing, distance, nearest, polar, rounded, turnBetween, turnToward } from "./vector.js";
import { WEAPON_NAMES } from "./weapon-names.js";

const FIRING_RANGE = 480;
const CIRCLING_RANGE = 280;
const TURN_RATE = 5;
const AIM_WOBBLE = 0.28;
const FEELER_LENGTH = 70;
const SECONDS_PER_WEAPON = 9;
const SECONDS_PER_SIDE = 4;
const DETOUR_SECONDS = 0.7;

/** A fighter with no owner, which writes its own input and so plays by the same rules. */
@Synchronized
export class Bot extends Fighter {
  /** It keeps to a way round a wall for a while, or it would turn straight back into the same corner. */
  private readonly detour = new TickTimer();

  override fixedUpdate(dt: number): void {
    this.input = this.decide(dt);
    super.fixedUpdate(dt);
  }

  private decide(dt: number): Orders {
    const { position, enemies, net } = this;
    // Each bot's clock is offset, so that they do not act in step.
    const seconds = net.tick * dt + net.id * 5.3;
    const weapon = WEAPON_NAMES[Math.floor(seconds / SECONDS_PER_WEAPON) % WEAPON_NAMES.length];
    const side = Math.floor(seconds / SECONDS_PER_SIDE) % 2 === 0 ? 1 : -1;

    const exposed = enemies.filter((enemy) => Level.in(this.net.world!).isClear(position, enemy.position));
    const prey = nearest(position, exposed) ?? nearest(position, enemies);
    if (!prey) return { move: { x: 0, y: 0 }, aim: this.rotation, trigger: false, weapon, dash: false };

    const toPrey = bearing(position, prey.position);
    const range = exposed.includes(prey) ? distance(position, prey.position) : Infinity;
    const aim = turnToward(this.rotation, toPrey + Math.sin(seconds * 3) * AIM_WOBBLE, TURN_RATE * dt);
    return {
      move: this.wayAroundWalls(range < CIRCLING_RANGE ? toPrey + (side * Math.PI) / 2 : toPrey, side),
      aim,
      trigger: range < FIRING_RANGE && Math.abs(turnBetween(aim, toPrey)) < 2 * AIM_WOBBLE,
      weapon,
      dash: false,
    };
  }

  /** The first of the eight directions that is open, turning to one side from the wanted one. */
  private wayAroundWalls(wanted: number, side: number): Vec2 {
    const isOpen = ({ x, y }: Vec2): boolean =>
      Level.in(this.net.world!).isClear(this.position, ahead(this.position, Math.atan2(y, x), FEELER_LENGTH));
    if (this.detour.isRunning(this) && isOpen(this.input.move)) return this.input.move;
    const ways = Array.from({ length: 8 }, (_, turns) => rounded(polar(wanted + (side * turns * Math.PI) / 4, 1)));
    if (!isOpen(ways[0])) this.detour.start(this, DETOUR_SECONDS);
    return ways.find(isOpen) ?? ways[0];
  }
}
