import { Entity, Synchronized, t, Timeline, World } from "tickwire";
import { dataProjectile, fire, hitBox, shotBuffer, ShotVisuals, transformProjectile } from "tickwire/gameplay";
import { seededRandom, VirtualClock } from "tickwire/testing";
import { BenchClient, stillClock } from "../bench-client.js";
import { check, medians, time } from "../measure.js";

const SHOTS_PER_SECOND = 1000;
const bases = { transformProjectile, dataProjectile, shotBuffer };

/** 100 shooters fire at 40 units a second. A shot lives 3 s, unless it hits the wall across the map. */
export function projectiles(kind: keyof typeof bases) {
  const wire = { position: t.vec2(t.float(-200, 800, 0.02)), velocity: t.vec2(t.float(-50, 50, 0.05)) };
  const raycast = (ray) => [hitBox(ray, { x: 299, y: -200 }, { x: 301, y: 800 })];
  let hits = 0;
  class Shots extends (bases[kind]({ ...wire, raycast, lifetime: 3, fireRate: SHOTS_PER_SECOND }) as new () => any) {
    onHit() {
      hits++;
    }
  }
  @Synchronized
  class Shooter extends Entity {}
  const types = { Shots: Shots as any, Shooter };
  const [random, clock] = [seededRandom(1), new VirtualClock()];
  const world = new World({ types, clock: stillClock });
  const client = new BenchClient(world, { types, clock });
  const timeline = new Timeline(client.replica);
  let impacts = 0;
  const visuals = new ShotVisuals(timeline, types.Shots, {
    create: () => ({}),
    place() {},
    release: (_, impact) => impact && impacts++,
  });
  const weapon = kind === "shotBuffer" ? world.spawn<any>(types.Shots) : types.Shots;
  const shooters = Array.from({ length: 100 }, () => ({
    entity: world.spawn(Shooter),
    at: { x: random() * 600, y: random() * 600 },
  }));
  let fired = 0;
  const round = (fires = true) => {
    client.bytes = 0;
    const server = time(() => {
      client.deliverToWorld();
      for (; fires && fired < ((world.tick + 1) * SHOTS_PER_SECOND) / world.tickRate; fired++) {
        const { entity, at } = shooters[Math.floor(random() * shooters.length)];
        const angle = random() * 2 * Math.PI;
        fire(weapon, entity, at, { x: 40 * Math.cos(angle), y: 40 * Math.sin(angle) });
      }
      world.step();
    });
    clock.advance(1000 / world.tickRate);
    const applying = time(() => (client.deliverToReplica(), timeline.advance(), visuals.update()));
    return { server, client: applying, bytes: client.bytes };
  };
  const figures = medians(round, 200, 200);
  for (let tick = 0; tick < 100; tick++) round(false);
  check(hits > 0 && impacts === hits, `the client showed ${impacts} of ${hits} impacts`);
  return figures;
}
