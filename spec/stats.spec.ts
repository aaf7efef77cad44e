import { Entity, Networked, Synchronized, t } from "tickwire";
import { Stats } from "tickwire/stats";
import { expect, test } from "vitest";
import { framesOf, withClient } from "./support/setup.js";

@Synchronized
class Unit extends Entity {
  @Networked(t.uint8()) small = 0;
  @Networked(t.string()) large = "";
  @Networked(t.string(), { to: "owner" }) secret = "";
}

test("stats count every frame's bytes, and divide them by class and field", async () => {
  const { game, world, client, replica, peer } = await withClient({ types: { Unit }, latency: 0.1 });
  const other = await game.join();
  const units = Array.from({ length: 10 }, () => world.spawn(Unit, {}, { owner: other.peer }));
  await game.settle();
  const frames = [framesOf(client), framesOf(other)];
  const [onWorld, onReplica] = [new Stats(world), new Stats(replica)];
  for (let tick = 0; tick < 60; tick++) {
    for (const unit of units)
      Object.assign(unit, { small: tick, large: `${tick}`.padEnd(40), secret: `${tick}`.padEnd(40) });
    game.step();
  }
  const [sent, received] = [onWorld.take(), onReplica.take()];
  const { fields, entities } = sent.classes.get("Unit")!;
  expect(sent.bytes).toBe(frames.flatMap(({ values }) => values).reduce((sum, { length }) => sum + length, 0));
  expect([sent.ticks, entities, sent.seconds.toFixed(2)]).toEqual([60, 10, "2.00"]);
  expect(fields.get("large")! / (60 * 10 * 2 * 41)).toBeCloseTo(1, 1);
  expect(fields.get("large")! / fields.get("secret")!).toBeCloseTo(2);
  expect(fields.get("small")!).toBeLessThan(fields.get("large")! / 40);
  expect(received.classes.get("Unit")!.fields.get("secret")).toBe(0);
  // A frame's kind, tick and two ends take 11 bits, and the rest of its last byte is padding.
  for (const [{ otherBytes }, frameCount] of [
    [sent, 120],
    [received, received.ticks],
  ] as const) {
    expect(otherBytes / frameCount).toBeGreaterThanOrEqual(11 / 8);
    expect(otherBytes / frameCount).toBeLessThan(19 / 8);
  }
  expect(received.peers).toEqual([{ id: peer.id, isConnected: true, roundTripTime: expect.closeTo(0.1) }]);
  onWorld.close();
  game.step();
  expect(onWorld.take()).toMatchObject({ ticks: 0, bytes: 0 });
});
