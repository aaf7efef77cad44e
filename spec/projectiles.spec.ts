import { decorate, Entity, Input, Networked, ownerAuthority, Rpc, Synchronized, t } from "tickwire";
import {
  dataProjectile,
  fire,
  hitBox,
  hitSphere,
  NetworkTransform2D,
  shotBuffer,
  ShotVisuals,
  transformProjectile,
  withGravity,
} from "tickwire/gameplay";
import { Isolated } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { actionGame, stepsOf } from "./support/action.js";

const bases = { transformProjectile, dataProjectile, shotBuffer };

@Synchronized
class Dummy extends NetworkTransform2D {
  @Networked(t.array(t.counter())) hitBy: number[] = [];
  @Rpc({ args: [t.counter()], from: "anyone" }) hit(shooterId: number) {
    this.hitBy.push(shooterId);
  }
}

const raycast = (ray) =>
  Array.from(ray.world.of(NetworkTransform2D), (it: any) => hitSphere(ray, ray.read(it, "position"), 0.25, it));

function weaponClasses(kind: string, isShared: boolean, options = {}) {
  const authority = isShared ? ownerAuthority : "world";
  class Shots extends (bases[kind]({ raycast, lifetime: 1, fireRate: 10, ...options }) as new () => Entity) {
    onHit({ target, shooter }) {
      target.hit(shooter.net.id);
    }
  }
  class Shooter extends NetworkTransform2D {
    input = { shoot: false };
    buffer: any = undefined;
    velocity = { x: 60, y: 0 };
    isJammed = false;
    fixedUpdate() {
      if (this.input.shoot && !this.isJammed) fire(this.buffer ?? Shots, this, this.position, this.velocity);
      this.input.shoot = false;
    }
  }
  const input: object = isShared ? {} : { input: Input(t.struct({ shoot: t.press() })) };
  decorate(Shooter, { ...input, buffer: Networked(t.ref(() => Shots)) }, Synchronized({ authority }));
  return { Shots: decorate(Shots, {}, Synchronized({ authority })), Shooter, Dummy };
}

function drawing(timeline, Shots) {
  const drawn = { created: 0, paths: [] as any[], impacts: [] as any[], showing: new Map() };
  const visuals = new ShotVisuals(timeline, Shots, {
    create: () => ({ serial: drawn.created++ }),
    place(visual, position) {
      if (!drawn.showing.has(visual)) drawn.showing.set(visual, drawn.paths[drawn.paths.push([]) - 1]);
      drawn.showing.get(visual).push(position);
    },
    release(visual, impact) {
      drawn.showing.delete(visual);
      drawn.impacts.push(impact);
    },
  });
  return Object.assign(drawn, { visuals });
}

describe.for(
  Object.keys(bases).flatMap(
    (kind) =>
      [
        [kind, false],
        [kind, true],
      ] as const,
  ),
)("%s, shared: %s", ([kind, isShared]) => {
  async function range(options = {}) {
    const types = weaponClasses(kind, isShared, options);
    const { world, join, play: run } = actionGame({ types });
    const drawings: any[] = [];
    const watch = async () => {
      const client = await join();
      drawings.push(drawing(client.timeline, types.Shots));
      return Object.assign(client, { drawn: drawings.at(-1) });
    };
    const play = (seconds) => run(seconds, () => drawings.forEach(({ visuals }) => visuals.update()));
    const [ada, bo] = [await watch(), await watch()];
    const real = world.spawn(types.Shooter, {}, { owner: ada.peer });
    if (kind === "shotBuffer") real.buffer = world.spawn(types.Shots, {}, { parent: real });
    play(3);
    const own = ada.copy(real);
    const shoot = () => (isShared ? (own.input.shoot = true) : ada.timeline.input(own, "input", { shoot: true }));
    return { world, types, play, watch, ada, bo, real, own, shoot };
  }

  test("a point-blank shot that is fired between ticks is seen to hit", async () => {
    const { world, types, play, ada, bo, real, own } = await range();
    const dummy = world.spawn(Dummy, { position: { x: 1, y: 0 } });
    play(1);
    const shooter = isShared ? own : real;
    fire(shooter.buffer ?? types.Shots, shooter, shooter.position, shooter.velocity);
    play(2);
    expect(dummy.hitBy).toEqual([real.net.id]);
    for (const { drawn } of [ada, bo]) expect(drawn.impacts.filter(Boolean)).toEqual([{ x: 0.75, y: 0, z: 0 }]);
  });

  test("a shot hits a target smaller than its step, once, past its shooter, at the true point", async () => {
    const { world, play, ada, bo, real, shoot } = await range();
    const dummy = world.spawn(Dummy, { position: { x: 31, y: 0 } });
    play(1);
    shoot();
    play(0.05);
    expect([ada.drawn.paths.length, bo.drawn.paths.length]).toEqual([1, 0]);
    play(2);
    expect(dummy.hitBy).toEqual([real.net.id]);
    for (const { drawn } of [ada, bo]) {
      const xs = drawn.paths[0].map(({ x }) => x);
      expect([drawn.paths.length, drawn.impacts.filter(Boolean)]).toEqual([1, [{ x: 30.75, y: 0, z: 0 }]]);
      expect(xs[0]).toBeLessThan(0.5);
      expect(Math.min(...stepsOf(xs))).toBeGreaterThanOrEqual(0);
      expect(Math.max(...xs)).toBeLessThanOrEqual(30.75);
    }
  });

  test("misses follow their trajectory and expire, with visuals from a pool, round the ring many times", async () => {
    const { world, types, play, ada, bo, shoot } = await range({ trajectory: withGravity({ x: 0, y: -10 }) });
    for (let i = 0; i < 50; i++) play((shoot(), 0.2));
    play(2);
    expect(world.of(types.Shots).size).toBe(kind === "shotBuffer" ? 1 : 0);
    for (const { drawn } of [ada, bo]) {
      expect([drawn.impacts, drawn.created < 8, drawn.showing.size]).toEqual([Array(50).fill(undefined), true, 0]);
      const worst = Math.max(...drawn.paths.flat().map(({ x, y }) => Math.abs(y + 5 * (x / 60) ** 2)));
      expect(worst).toBeLessThan(0.05);
    }
  });

  test("a late joiner sees the shot that is in flight, and not the one that has ended", async () => {
    const { play, watch, shoot } = await range({ lifetime: 2 });
    play((shoot(), 2.5));
    play((shoot(), 0.5));
    const { drawn } = await watch();
    play(3);
    expect(drawn.paths).toHaveLength(1);
    expect(drawn.paths[0][0].x).toBeGreaterThan(15);
  });

  if (isShared) return;

  test("a predicted shot that only seemed to hit flies on", async () => {
    const { world, play, ada, shoot } = await range();
    const dummy = world.spawn(Dummy, { position: { x: 3, y: 0 } });
    play(1);
    shoot();
    world.despawn(dummy);
    play(2);
    expect([ada.drawn.paths.length, ada.drawn.impacts]).toEqual([2, [undefined, undefined]]);
    expect(ada.drawn.paths[1].at(-1).x).toBeGreaterThan(55);
  });

  test("a shot is not drawn past its lifetime after a reconnect", async () => {
    const { play, bo, shoot } = await range();
    play((shoot(), 0.6));
    bo.drop(2);
    play(6);
    expect(Math.max(...bo.drawn.paths.flat().map(({ x }) => x))).toBeLessThanOrEqual(60);
  });

  test.runIf(kind === "transformProjectile")("its shooter sees it being steered", async () => {
    const { world, types, play, ada, shoot } = await range();
    play((shoot(), 0.4));
    const [rocket] = world.of<any>(types.Shots);
    rocket.redirect({ x: 0, y: 60 });
    play(2);
    const last = ada.drawn.paths[0].at(-1);
    expect(Math.hypot(last.x - rocket.position.x, last.y - rocket.position.y)).toBeLessThan(3);
    expect(last.y).toBeGreaterThan(30);
  });

  test("a predicted shot that the world does not fire is taken back", async () => {
    const { play, ada, real, shoot } = await range({ lifetime: 10 });
    real.isJammed = true;
    play((shoot(), 1));
    expect([ada.drawn.paths.length, ada.drawn.impacts]).toEqual([1, [undefined]]);
  });
});

describe("on the authority", () => {
  test("a full buffer throws, and overwrites nothing", () => {
    const types = weaponClasses("shotBuffer", false);
    const range = new Isolated(types.Shooter, {}, { types });
    const buffer = range.world.spawn<any>(types.Shots);
    const shoot = () => fire(buffer, range.entity, { x: 1, y: 0 }, { x: 1, y: 0 });
    expect(buffer.capacity).toBe(15);
    for (let i = 0; i < 15; i++) shoot();
    expect(shoot).toThrow("All 15 shots of this Shots are in flight");
    range.step(30);
    shoot();
    expect([buffer.shot(0), buffer.shot(15).fireTick, buffer.slots.length]).toEqual([undefined, 30, 15]);
  });

  test("a transform projectile can be redirected", () => {
    const types = weaponClasses("transformProjectile", false);
    const range = new Isolated(types.Shooter, {}, { types });
    range.input("input", { shoot: true });
    range.step(6);
    const [rocket] = range.world.of<any>(types.Shots);
    rocket.redirect({ x: 0, y: 30 });
    range.step(5);
    expect([rocket.position.x, rocket.position.y].map(Math.round)).toEqual([10, 5]);
  });
});

test("segments meet spheres and boxes", () => {
  const ray = { from: { x: 0, y: 0, z: 0 }, to: { x: 10, y: 0, z: 0 } };
  const spheres = [
    { x: 5, y: 0 },
    { x: 5, y: 2 },
    { x: -5, y: 0 },
    { x: 12, y: 0 },
    { x: 0.5, y: 0 },
    { x: 5, y: 0, z: 2 },
  ];
  expect(spheres.map((center) => hitSphere(ray, center, 1)?.fraction)).toEqual([
    0.4,
    undefined,
    undefined,
    undefined,
    0,
    undefined,
  ]);
  const boxes = [
    [2, -1, 3, 1],
    [2, 1, 3, 2],
    [-3, -1, -2, 1],
    [-1, -1, 1, 1],
    [11, -1, 12, 1],
  ];
  expect(boxes.map(([x, y, right, top]) => hitBox(ray, { x, y }, { x: right, y: top })?.fraction)).toEqual([
    0.2,
    undefined,
    undefined,
    0,
    undefined,
  ]);
});

describe("a buffer with ranged types", () => {
  async function withRanges() {
    const ranges = { position: t.vec2(t.float(-10, 10, 0.01)), velocity: t.vec2(t.float(-60, 60, 0.1)) };
    const types = weaponClasses("shotBuffer", false, ranges);
    const { game, world, join, play } = actionGame({ types });
    const drawn = drawing((await join()).timeline, types.Shots);
    const [buffer, shooter] = [world.spawn<any>(types.Shots), world.spawn(types.Shooter)];
    const shoot = (x) => fire(buffer, shooter, { x: 0, y: 0 }, { x, y: 0 });
    play(1);
    return { game, world, drawn, shoot, watch: () => play(2, () => drawn.visuals.update()) };
  }

  test("refuses a shot that does not fit, and goes on", async () => {
    const { game, drawn, shoot, watch } = await withRanges();
    expect(() => shoot(61)).toThrow("A shot's velocity of (61, 0, 0) does not fit the velocity type of Shots");
    shoot(60);
    watch();
    expect(drawn.paths.length).toBe(1);
    game.assertConverged();
  });

  test("tells of a hit beyond the range of its positions", async () => {
    const { world, drawn, shoot, watch } = await withRanges();
    const dummy = world.spawn(Dummy, { position: { x: 30, y: 0 } });
    shoot(60);
    watch();
    expect([dummy.hitBy.length, drawn.impacts.length]).toEqual([1, 1]);
    expect(drawn.impacts[0].x).toBeCloseTo(29.75, 1);
  });
});
