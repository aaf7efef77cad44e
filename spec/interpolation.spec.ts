import { Networked, Synchronized, t } from "tickwire";
import { NetworkTransform2D, NetworkTransform3D } from "tickwire/gameplay";
import { expect, test } from "vitest";
import { actionGame, stepsOf } from "./support/action.js";

@Synchronized
class Cart extends NetworkTransform2D {
  @Networked(t.uint8()) lap = 0;
  @Networked(t.string()) label = "cart";
  speed = 0;
  spin = 0;
  fixedUpdate(dt) {
    this.position.x += this.speed * dt;
    this.rotation += this.spin * dt;
  }
}
@Synchronized(6)
class SlowCart extends Cart {}
@Synchronized
class Drone extends NetworkTransform3D {
  fixedUpdate(dt) {
    const half = this.net.tick * dt;
    this.rotation = { x: 0, y: Math.sin(half), z: 0, w: Math.cos(half) };
  }
}

async function watching(Class: new () => any = Cart, options = {}) {
  const setup = actionGame({ types: { Cart, SlowCart, Drone }, ...options });
  const entity = setup.world.spawn(Class);
  const client = await setup.join();
  const copy = client.copy(entity);
  const film = (seconds, read = () => client.timeline.render<any, any>(copy, "position").x) => {
    const values: number[] = [];
    setup.play(seconds, () => values.push(read()));
    return values;
  };
  film(4);
  return { ...setup, entity, copy, client, timeline: client.timeline, film };
}

test("the clocks follow the world's, with local time ahead and remote time behind", async () => {
  const { world, client, timeline } = await watching();
  expect(client.replica.roundTripTime).toBeCloseTo(0.18, 1);
  expect(Math.abs(timeline.worldTime - world.tick - 0.5)).toBeLessThan(1.2);
  expect(timeline.localTime).toBeGreaterThan(world.tick + 2);
  expect(client.replica.tick - timeline.remoteTime).toBeGreaterThan(0);
  expect(client.replica.tick - timeline.remoteTime).toBeLessThan(2.5);
});

test.for([Cart, SlowCart])("remote motion never steps back, and keeps its pace (%#)", async (Class) => {
  const { entity, film } = await watching(Class);
  entity.speed = 144;
  expect(Math.min(...stepsOf(film(1)))).toBeGreaterThanOrEqual(0);
  const steps = stepsOf(film(30));
  expect(Math.min(...steps)).toBeGreaterThanOrEqual(0);
  expect(Math.max(...steps)).toBeLessThan(1.25);
  expect(steps.filter((step) => step < 0.75).length).toBeLessThan(steps.length / 200);
});

test("nor when the link stalls, or the entity's rate drops", async () => {
  const { entity, client, film } = await watching();
  entity.speed = 144;
  const before = film(1);
  client.stall();
  before.push(...film(1));
  client.unstall();
  entity.net.setRate(10);
  expect(Math.min(...stepsOf([...before, ...film(5)]))).toBeGreaterThanOrEqual(0);
});

test.for([1, 16])("after a stall, what moves every %i ticks is drawn where it was", async (period) => {
  const { entity, copy, client, timeline, world, play } = await watching(Cart, { latency: 0, jitter: 0 });
  const past: number[] = [];
  entity.fixedUpdate = () => (past[world.tick] = entity.position.x += world.tick % period === 0 ? 1 : 0);
  play(1);
  let worstError = 0;
  for (const seconds of [0.5, 0.6, 0.7, 0.75]) {
    client.stall();
    play(seconds);
    client.unstall();
    play(4, () => {
      const tick = Math.floor(timeline.remoteTime);
      const x = past[tick] + ((past[tick + 1] ?? past[tick]) - past[tick]) * (timeline.remoteTime - tick);
      worstError = Math.max(worstError, Math.abs(timeline.render<any, any>(copy, "position").x - x));
    });
  }
  expect(worstError).toBeLessThan(0.001);
});

test("the delay grows with jitter, and shrinks again", async () => {
  const { client, timeline, film } = await watching(Cart, { jitter: 0 });
  const delayAt = (jitter) => ((client.jitter = jitter), film(8), timeline.worldTime - timeline.remoteTime);
  const [calm, rough, calmAgain] = [0, 0.15, 0].map(delayAt);
  expect(rough).toBeGreaterThan(calm + 3);
  expect(calmAgain).toBeCloseTo(calm, 0);
});

test.for([Cart, SlowCart])("an entity that starts after a rest does not jump (%#)", async (Class) => {
  const { entity, film } = await watching(Class);
  entity.speed = 144;
  expect(Math.max(...stepsOf([0, ...film(2)]))).toBeLessThan(1.25);
});

test.for([Cart, SlowCart])(
  "no point between the ends of a teleport is rendered, even with a move after it (%#)",
  async (Class) => {
    const { entity, film } = await watching(Class);
    entity.speed = 1;
    const values = film(1);
    entity.teleport({ x: 1000, y: 0 });
    values.push(...film(2));
    expect(values.filter((x) => x > 2 && x < 1000)).toEqual([]);
    expect(values.at(-1)).toBeGreaterThan(1001);
  },
);

test("angles and quaternions turn the short way, evenly", async () => {
  const cart = await watching();
  cart.entity.spin = -5;
  cart.film(1);
  const turns = stepsOf(cart.film(3, () => cart.timeline.render(cart.copy, "rotation"))).map((step) => Math.sin(step));
  expect(turns.every((turn) => turn <= 0 && turn > -0.05)).toBe(true);
  const drone = await watching(Drone);
  const yaw = () => {
    const { y, w } = drone.timeline.render<any, any>(drone.copy, "rotation");
    return 2 * Math.atan2(y, w);
  };
  const steps = stepsOf(drone.film(8, yaw).slice(100)).map((step) => Math.sin(step));
  expect(steps.every((step) => step >= 0 && step < 0.02)).toBe(true);
});

test("rendering steps whole numbers, patches a given object, and leaves the fields alone", async () => {
  const { entity, copy, timeline, film } = await watching();
  film(0.1, () => timeline.render(copy, "lap"));
  Object.assign(entity, { lap: 9, speed: 30 });
  expect(new Set(film(1, () => timeline.render(copy, "lap")))).toEqual(new Set([0, 9]));
  const [{ x }, out] = [copy.position, { x: 0, y: 0 }];
  expect(timeline.render<any, any, any>(copy, "position", out)).toBe(out);
  expect([copy.position.x, out.x < x, timeline.render(copy, "label")]).toEqual([x, true, "cart"]);
});

test("entities that stop and go are each drawn where they were, in whatever order they are drawn", async () => {
  const { world, join, play } = actionGame({ types: { Cart, Drone } });
  const carts = Array.from({ length: 40 }, () => world.spawn(Cart));
  const drone = world.spawn(Drone);
  const client = await join();
  const { timeline } = client;
  const past: number[][] = [];
  // Each cart rests for a time of its own, from no tick to more than a ring holds.
  drone.fixedUpdate = () => {
    past[world.tick] = carts.map((cart, index) => (cart.position.x += world.tick % (index + 3) < 3 ? index + 1 : 0));
  };
  play(4);
  const indices = carts.map((_, index) => index);
  const orders = [indices, indices.toReversed(), indices.map((index) => (index * 7) % carts.length)];
  let [pictures, worstError] = [0, 0];
  play(4, () => {
    const tick = Math.floor(timeline.remoteTime);
    for (const index of orders[pictures++ % orders.length]) {
      const [from, to] = [past[tick][index], past[Math.min(tick + 1, client.replica.tick)][index]];
      const { x } = timeline.render<any, any>(client.copy(carts[index]), "position");
      worstError = Math.max(worstError, Math.abs(x - from - (to - from) * (timeline.remoteTime - tick)));
      if (index % 5 === 0) timeline.render<any, any>(client.copy(drone), "rotation");
    }
  });
  expect(pictures).toBeGreaterThan(100);
  expect(worstError).toBeLessThan(0.001);
  expect(() => timeline.render<any, any>(carts[0], "position")).toThrow("was not spawned in this world or replica");
});

test("a private field jumps when it is gained or lost, and moves smoothly in between", async () => {
  @Synchronized(6)
  class Scout extends Cart {
    team = 1;
    @Networked(t.float32(), { to: { group: "team" } }) range = 1000;
  }
  const { entity, copy, client, timeline, film } = await watching(Scout, { types: { Scout } });
  const ranges = () => [...new Set(film(1, () => timeline.render<any, any>(copy, "range")))];
  entity.range = 2000;
  expect(ranges()).toEqual([1000]);
  client.peer.join("team", 1);
  expect(ranges()).toEqual([1000, 2000]);
  entity.range = 3000;
  expect(ranges().length).toBeGreaterThan(5);
  client.peer.leave("team", 1);
  expect(ranges()).toEqual([3000, 1000]);
});

test("a slow entity that is synced on every tick is drawn evenly", async () => {
  @Synchronized(60)
  class Barge extends Cart {
    override fixedUpdate(dt) {
      super.fixedUpdate(dt);
      if (this.net.hasStateAuthority) (this.net.world as any).sync(this);
    }
  }
  const { entity, film } = await watching(Barge, { types: { Barge } });
  entity.speed = 144;
  film(5);
  for (const step of stepsOf(film(3))) expect(Math.abs(step - 1)).toBeLessThan(0.25);
  const secondsBehind = (entity.position.x - film(0.01)[0]) / 144;
  expect(secondsBehind).toBeGreaterThan(2);
});
