import { decorate, Entity, Synchronized } from "tickwire";
import { record } from "tickwire/testing";
import { expect, test } from "vitest";
import { copyOf, withClient } from "./support/setup.js";

async function withToy(options) {
  const Toy = decorate(class Toy extends Entity {}, {}, Synchronized(options));
  const { game, world, client: ada } = await withClient({ types: { Toy } });
  const bo = await game.join();
  const toy = world.spawn(Toy, {}, { owner: bo.peer });
  game.step();
  const attempt = (request: Promise<void>) =>
    game.until(request).then(
      () => "done",
      ({ code }) => code,
    );
  return { game, world, ada, bo, toy, attempt };
}

test.for([
  ["nobody", ["refused", "refused", "refused"], 2],
  ["released", ["refused", "done", "done"], 1],
  ["anyone", ["done", "refused", "done"], 1],
  ["master", ["done", "refused", "done"], 1],
] as const)(
  "with takeover %s: a request, the other's release, and a request again",
  async ([takeover, outcomes, ownerId]) => {
    const { ada, bo, toy, attempt } = await withToy({ takeover });
    const [adas, bos] = [copyOf(ada, toy).net, copyOf(bo, toy).net];
    expect([
      await attempt(adas.requestOwnership()),
      await attempt(bos.releaseOwnership()),
      await attempt(adas.requestOwnership()),
    ]).toEqual(outcomes);
    expect([toy.net.ownerId, adas.ownerId, bos.ownerId]).toEqual([ownerId, ownerId, ownerId]);
  },
);

test("a transfer is told to every side", async () => {
  const { world, ada, bo, toy, attempt } = await withToy({ takeover: "released" });
  const changes = [world, ada.replica].map((side) =>
    record(side.ownershipChanged$, (it) => [it.previousOwnerId, it.ownerId]),
  );
  expect(await attempt(copyOf(bo, toy).net.transferOwnership(99))).toBe("refused");
  await attempt(copyOf(bo, toy).net.transferOwnership(ada.peer.id));
  await attempt(toy.net.releaseOwnership());
  await attempt(copyOf(ada, toy).net.requestOwnership());
  for (const { values } of changes) expect(values.at(0)).toEqual([2, 1]);
  expect(copyOf(ada, toy).net.hasInputAuthority).toBe(true);
});

test.for([
  [undefined, false, 2],
  ["orphan", true, undefined],
  ["handOver", true, 1],
] as const)("with onOwnerLeft %s", async ([onOwnerLeft, isSpawned, ownerId]) => {
  const { game, bo, toy } = await withToy({ onOwnerLeft });
  bo.replica.close();
  game.step();
  expect(toy.net).toMatchObject({ isSpawned, ownerId });
});

test("the master client is replaced when it leaves, and its entities follow", async () => {
  const { game, world, ada, bo, toy } = await withToy({ takeover: "master" });
  const masters = [record(world.masterId$), record(bo.replica.masterId$)];
  ada.replica.close();
  game.step();
  expect(masters.map(({ values }) => values)).toEqual([
    [1, 2],
    [1, 2],
  ]);
  expect(copyOf(bo, toy).net.hasInputAuthority).toBe(true);
});

test("watchOwner gives one entity's owner, then each change, and completes", async () => {
  const { game, world, ada, toy, attempt } = await withToy({ takeover: "anyone" });
  const owners = [record(world.watchOwner(toy)), record(ada.replica.watchOwner(copyOf(ada, toy)))];
  await attempt(copyOf(ada, toy).net.requestOwnership());
  toy.net.teleport();
  game.step();
  await attempt(toy.net.releaseOwnership());
  game.step();
  toy.net.despawn();
  game.step();
  for (const { values, isComplete } of owners) expect([values, isComplete]).toEqual([[2, 1, undefined], true]);
});
