import { Input, Networked, Rpc, Synced, Synchronized, t, Timeline } from "tickwire";
import { hitscan, hitSphere, NetworkTransform2D, TickTimer } from "tickwire/gameplay";
import { record, seededRandom } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { actionGame, stepsOf } from "./support/action.js";

@Synchronized(5)
class Runner extends NetworkTransform2D {
  @Input(
    t.struct({
      move: t.vec2(t.float(-1, 1, 0.01)),
      jump: t.press(),
      duck: t.bool(),
      warp: t.press(),
      aim: t.optional(t.vec2()),
      shoot: t.press(),
    }),
  )
  input = { move: { x: 0, y: 0 }, jump: false, duck: false, warp: false, aim: undefined as any, shoot: false };
  @Networked(t.vec2(t.float(-50, 50, 0.1))) velocity = { x: 0, y: 0 };
  @Networked(t.uint16(), { to: "owner" }) jumps = 0;
  @Networked(t.uint16()) ducks = 0;
  @Networked(t.array(t.uint8())) charges = [0, 0];
  @Networked(TickTimer.type) cooldown = new TickTimer();
  @Networked(t.uint32()) get worldOnly() {
    return this.net.hasStateAuthority ? this.net.tick : 0;
  }
  sounds = 0;
  shouts = 0;
  hits = 0;

  fixedUpdate(dt) {
    const { input, velocity, position } = this;
    for (const axis of ["x", "y"])
      position[axis] += (velocity[axis] += (input.move[axis] * 20 - velocity[axis]) * 0.3) * dt;
    if (input.duck) this.ducks++;
    if (input.warp) this.teleport({ x: position.x + 1000, y: 0 });
    if (input.shoot) this.shoot();
    if (!input.jump) return;
    this.jumps++;
    this.cooldown.start(this, 1);
    this.shout();
    if (!this.net.isReplaying) this.sounds++;
  }
  @Rpc({ to: "observers" }) shout() {
    this.shouts++;
  }
  shoot() {
    const raycast = (ray) =>
      Array.from(this.net.world!.of(Target), (it) => hitSphere(ray, ray.read(it, "position"), 0.1, it));
    hitscan(this, { from: this.position, to: this.input.aim, raycast, onHit: () => this.hits++ });
  }
}
@Synchronized
class Target extends NetworkTransform2D {
  fixedUpdate(dt) {
    const seconds = this.net.tick * dt;
    this.position = { x: 8 * Math.sin(seconds * 1.7), y: 30 + 3 * Math.cos(seconds * 2.9) };
  }
}
@Synchronized(3)
class SlowTarget extends Target {}

async function running(options = {}) {
  const setup = actionGame({ types: { Runner, Target, SlowTarget }, ...options });
  setup.world.peerJoined$.subscribe((owner) => setup.world.spawn(Runner, {}, { owner }));
  const client = await setup.join();
  const [real] = setup.world.of(Runner);
  const own = client.copy(real);
  const { timeline } = client;
  const input = (changes) => timeline.input(own, "input", changes);
  const film = (seconds) => {
    const values: number[] = [];
    setup.play(seconds, () => values.push(timeline.render(own, "position").x));
    return values;
  };
  return {
    ...setup,
    client,
    timeline,
    real,
    own,
    input,
    film,
    corrections: record(timeline.corrections$, ({ fields }) => fields),
  };
}

test.for([1, 2, 3])("undisturbed play needs no correction, from its first tick (seed %i)", async (seed) => {
  const { play, real, own, input, corrections } = await running({ seed });
  const random = seededRandom(seed);
  play(60, () => random() < 0.1 && input({ move: { x: random() * 2 - 1, y: random() * 2 - 1 }, jump: random() < 0.1 }));
  input({ move: { x: 0, y: 0 } });
  play(3);
  expect(corrections.values).toEqual([]);
  expect(real.jumps).toBeGreaterThan(50);
  expect([own.jumps, own.cooldown]).toEqual([real.jumps, real.cooldown]);
});

test("an input shows at once, and is rendered evenly between ticks", async () => {
  const { film, real, input } = await running();
  film(1);
  input({ move: { x: 1, y: 0 } });
  expect([film(0.08).at(-1)! > 0, real.position.x]).toEqual([true, 0]);
  film(1);
  const steps = stepsOf(film(5));
  expect(Math.min(...steps)).toBeGreaterThan(0.1);
  expect(Math.max(...steps)).toBeLessThan(0.17);
});

describe("a wrong prediction", () => {
  test("is replayed from the world's state, with no effect twice, and fades out", async () => {
    const { film, real, own, input, corrections } = await running();
    const values = film(2);
    input({ jump: true });
    values.push(...film(0.05));
    real.position.x = 5;
    values.push(...film(2));
    expect(corrections.values).toEqual([["position"]]);
    expect([own.position.x, own.jumps, own.sounds, own.shouts]).toEqual([5, 1, 1, 1]);
    expect(Math.max(...stepsOf(values))).toBeLessThan(0.8);
    expect(values.at(-1)).toBeCloseTo(5, 3);
  });

  test("of a list is found each time that the world edits one element", async () => {
    const { play, real, own } = await running();
    for (const expected of [1, 2, 3]) {
      real.charges[1]++;
      play(1);
      expect(own.charges).toEqual([0, expected]);
    }
  });

  test("is not smoothed when it is a teleport, nor is a predicted teleport", async () => {
    const { film, real, input, corrections } = await running();
    const values = film(2);
    real.teleport({ x: 1000, y: 0 });
    values.push(...film(1));
    input({ warp: true });
    values.push(...film(1));
    expect([[...new Set(values)], corrections.values.length]).toEqual([[0, 1000, 2000], 1]);
  });

  test("ends with ownership, and the entity then follows the world", async () => {
    const { play, real, own, input } = await running();
    input({ move: { x: 1, y: 0 } });
    play(2);
    await real.net.releaseOwnership();
    play(3);
    expect([own.position.x, real.input.move.x]).toEqual([Math.fround(real.position.x), 0]);
    expect(() => input({ jump: true })).toThrow("does not own");
  });
});

describe("inputs", () => {
  test("shorter than a tick are neither lost nor doubled, even through a stall", async () => {
    const { play, real, client, input } = await running();
    play(2);
    for (const changes of [{ jump: true }, { jump: false }, { jump: true }, { duck: true }, { duck: false }])
      input(changes);
    play(1);
    expect([real.jumps, real.ducks]).toEqual([2, 1]);
    client.latency = 1;
    input({ jump: true });
    play(4);
    expect(real.jumps).toBe(3);
  });

  test("sent ten times as fast gain no speed", async () => {
    const { game, world, real, own, client } = await running({ latency: 0, jitter: 0 });
    // A cheat, which uses the library's own message but not its clock.
    const { catalog, uplink } = (client.replica as any).core;
    const [message] = catalog.inputs.values();
    const value = { ...new Runner().input, move: { x: 1, y: 0 } };
    let tick = world.tick + 10;
    for (let i = 0; i < 90; i++) {
      for (let copy = 0; copy < 10; copy++)
        uplink.send(message.create({ id: own.net.id, tick: tick++, viewLag: 0, value }));
      game.step();
    }
    expect(real.position.x).toBeGreaterThan(40);
    expect(real.position.x).toBeLessThan(20 * 3);
  });

  test("stop when their sender falls silent", async () => {
    const { play, real, client, input } = await running();
    input({ move: { x: 1, y: 0 } });
    play(2);
    client.drop(5, { silently: true });
    play(1.5);
    expect(real.input.move.x).toBe(0);
  });

  test("that do not fit throw, and a replica has one Timeline", async () => {
    const { client, input } = await running();
    expect(() => input({ move: { x: 2, y: 0 } })).toThrow("Runner.input.move.x is 2");
    expect(() => input({ jmup: true })).toThrow('has no member "jmup"');
    expect(() => new Timeline(client.replica)).toThrow("already");
  });
});

describe("lag compensation", () => {
  async function shootAt(Class, options = {}) {
    const { world, play, client, timeline, real, own, input } = await running(options);
    const target = world.spawn<Target>(Class);
    play(1);
    let shots = 0;
    play(60, (frame) => {
      const aim = timeline.render(client.copy(target), "position");
      if (frame > 144 && frame % 17 === 0) input({ aim, shoot: ++shots > 0 });
    });
    play(1);
    expect(own.hits).toBe(0);
    return real.hits / shots;
  }

  test.for([Target, SlowTarget])("lets at least 99% of shots at a rendered position hit (%#)", async (Class) => {
    expect(await shootAt(Class)).toBeGreaterThanOrEqual(0.99);
  });

  test("looks back no further than maxRewind", async () => {
    expect(await shootAt(Target, { maxRewind: 0.1 })).toBeLessThan(0.2);
  });
});

test("watch gives a predicted field before the world has heard of the input", async () => {
  const { play, client, real, own, input } = await running();
  play(1);
  const jumps = record(client.replica.watch(own, "jumps"), (count) => [count, real.jumps]);
  input({ jump: true });
  play(1);
  expect(jumps.values).toEqual([
    [0, 0],
    [1, 0],
  ]);
});

test("an owner that loses an entity does not go back to what a rate held back", async () => {
  const { world, join, play } = actionGame({ types: { Runner } });
  const client = await join();
  const real = world.spawn(Runner, {}, { owner: client.peer });
  real.net.setRate(1000);
  play(1);
  const ducks = record(client.replica.watch(client.copy(real), "ducks"));
  real.ducks = 40;
  play(1);
  void real.net.releaseOwnership();
  play(1);
  expect(ducks.values).toEqual([0, 40]);
});

test("a reference to what the owner cannot see is no wrong prediction", async () => {
  @Synchronized
  class Hunter extends Runner {
    @Networked(t.ref(() => Target)) prey: Target | undefined = undefined;
    @Networked(t.set(t.ref(() => Target))) spotted = new Set<Target | undefined>();
  }
  const { world, join, play } = actionGame({ types: { Hunter, Target }, latency: 0.2 });
  const { peer, timeline, copy } = await join();
  const prey = world.spawn(Target);
  const hunter = world.spawn(Hunter, { prey, spotted: new Set([prey]) }, { owner: peer });
  peer.hide(prey);
  play(3);
  const corrections = record(timeline.corrections$);
  play(2);
  expect(corrections.values).toEqual([]);
  peer.resetVisibility(prey);
  play(1);
  expect(copy(hunter).prey?.net.id).toBe(prey.net.id);
});

describe("a group's field", () => {
  @Synchronized
  class Dasher extends NetworkTransform2D {
    @Input(t.struct({ dash: t.optional(t.struct({ go: t.press() })) })) input = { dash: undefined as any };
    @Networked(t.uint8(), { to: { group: "team" } }) energy = 100;
    team = 1;
    isStunned = false;
    fixedUpdate() {
      if (this.input.dash?.go && !this.isStunned) this.energy -= 10;
    }
  }

  test.for<[boolean, number]>([
    [false, 80],
    [true, 100],
  ])("is predicted, and ends as the world has it (refused: %s)", async ([isStunned, last]) => {
    const { world, join, play } = actionGame({ types: { Dasher }, latency: 0.4, jitter: 0 });
    const { peer, timeline, copy } = await join();
    peer.join("team", 1);
    const real = world.spawn(Dasher, { isStunned } as any, { owner: peer });
    play(3);
    const own = copy(real);
    const shown: number[] = [];
    const watch = () => own.energy !== (shown.at(-1) ?? 100) && shown.push(own.energy);
    for (const seconds of [0.3, 3]) {
      timeline.input(own, "input", { dash: { go: true } });
      play(seconds, watch);
    }
    expect([shown[0], shown[1], shown.at(-1), real.energy]).toEqual([90, 80, last, last]);
    if (!isStunned) expect(shown).toEqual([90, 80]);
  });

  test.for([
    ["outside the group", {}, 2],
    ["that is manual", { manual: true }, 1],
    ["that is oneTime", { oneTime: true }, 1],
  ] as const)("%s is left as the owner predicts it", async ([, sync, team]) => {
    @Synchronized
    class Rocket extends Dasher {
      @Synced(0, sync) @Networked(t.uint8(), { to: { group: "team" } }) fuel = 100;
      fixedUpdate() {
        if (!this.input.dash || this.fuel === 0) return;
        this.fuel--;
        this.position.x++;
      }
    }
    const { world, join, play } = actionGame({ types: { Rocket } });
    const { peer, timeline, copy } = await join();
    peer.join("team", team);
    const real = world.spawn(Rocket, {}, { owner: peer });
    play(3);
    const corrections = record(timeline.corrections$);
    timeline.input(copy(real), "input", { dash: { go: false } });
    play(5);
    expect([corrections.values, real.position.x, copy(real).position.x]).toEqual([[], 100, 100]);
  });
});

test("an entity that the viewer predicts is seen where it is, on both sides", async () => {
  const { world, join, play } = actionGame({ types: { Runner } });
  const { peer, timeline, copy } = await join();
  const [gunner, drone] = [0, 1].map(() => world.spawn(Runner, {}, { owner: peer }));
  play(2);
  timeline.input(copy(drone), "input", { move: { x: 1, y: 0 } });
  play(1);
  const seen = [gunner.net.seen(drone, "position"), world.seenBy(peer, drone, "position")];
  expect([...seen, copy(gunner).net.seen(copy(drone), "position")]).toEqual([
    drone.position,
    drone.position,
    copy(drone).position,
  ]);
});
