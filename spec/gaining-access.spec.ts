import { decorate, Entity, Networked, Synced, Synchronized, t } from "tickwire";
import { record, TestWorld } from "tickwire/testing";
import { describe, expect, test } from "vitest";

/** A seat whose `secret` is held back by a rate, and a client that hears of every value that it is sent. */
async function withSecret(rate: "class" | "field" | "entity", { classTo, fieldTo }: any, isManual = false) {
  class Seat extends Entity {
    team = 1;
    secret = "";
    open = 0;
  }
  const secret = [Networked(t.string(), { to: fieldTo }), Synced(0, { frequency: rate === "field" ? 50 : undefined })];
  const options = { frequency: rate === "class" ? 50 : 1, to: classTo, manual: isManual };
  decorate(Seat, { secret, open: Synced(1) }, Synchronized(options));
  class Card extends Seat {}
  const game = new TestWorld({ types: { Seat, Card } });
  const [ada, bo] = [await game.join(), await game.join()];
  const seat = game.world.spawn(Seat, { secret: "old" }, { owner: ada.peer });
  if (rate === "entity") seat.net.setRate(50);
  const spawns = record(bo.replica.of(Seat).spawned$, ({ secret }) => secret);
  const updates = record(bo.replica.of(Seat).updated$, ({ changes }) => changes.secret);
  const heard = () => (game.step(), [...spawns.take(), ...updates.take()].filter(Boolean));
  return { game, ada, bo, seat, Card, heard };
}

const team = { group: "team" };
const ways: [string, object, (setup) => unknown][] = [
  ["an owner's field", { fieldTo: "owner" }, ({ seat, bo }) => seat.net.transferOwnership(bo.peer.id)],
  ["an owner's entity", { classTo: "owner" }, ({ seat, bo }) => seat.net.transferOwnership(bo.peer.id)],
  ["a shown entity", { classTo: "owner" }, ({ seat, bo }) => bo.peer.show(seat)],
  ["a field whose key changes", { fieldTo: team }, ({ seat }) => (seat.team = 2)],
  ["an entity whose key changes", { classTo: team }, ({ seat }) => (seat.team = 2)],
  ["the field of a group that it joins", { fieldTo: team }, ({ bo }) => bo.peer.join("team", 1)],
  ["the entity of a group that it joins", { classTo: team }, ({ bo }) => bo.peer.join("team", 1)],
];

describe.for(["class", "field", "entity"] as const)("with a rate on the %s", (rate) => {
  test.for(ways)("a peer never gets the earlier value of %s", async ([, audiences, grant]) => {
    const setup = await withSecret(rate, audiences);
    if (Object.values(audiences).includes(team)) setup.bo.peer.join("team", 2);
    expect(setup.heard()).toEqual([]);
    setup.seat.secret = "new";
    void grant(setup);
    expect(setup.heard()).toEqual(["new"]);
  });

  test("nor that of an entity that is no longer hidden, or of its sub-objects", async () => {
    const { game, bo, seat, Card, heard } = await withSecret(rate, {});
    const card = game.world.spawn(Card, { secret: "old" }, { parent: seat });
    bo.peer.hide(seat);
    expect(heard()).toEqual([]);
    seat.secret = card.secret = "new";
    bo.peer.resetVisibility(seat);
    expect(heard()).toEqual(["new", "new"]);
  });
});

test("granting again what a peer has, and a group's gain, leave the other rates alone", async () => {
  const { game, bo, seat } = await withSecret("class", { fieldTo: team });
  game.step();
  seat.open = 1;
  bo.peer.join("team", 1);
  game.step();
  seat.secret = "new";
  bo.peer.join("team", 1);
  bo.peer.show(seat);
  game.step();
  expect([...bo.replica.of(Entity)]).toMatchObject([{ open: 0, secret: "old" }]);
});

test.for(["paused", "manual"])("a gain does not send what a %s entity withholds", async (how) => {
  const { bo, seat, heard } = await withSecret("class", { fieldTo: team }, how === "manual");
  heard();
  if (how === "paused") seat.net.pause();
  seat.secret = "new";
  bo.peer.join("team", 1);
  expect(heard()).toEqual(["old"]);
});

test.for<[string, (setup) => unknown]>([
  ["leaving and joining", ({ bo }) => (bo.peer.leave("team", 1), bo.peer.join("team", 1))],
  ["joining and leaving", ({ bo }) => (bo.peer.join("team", 1), bo.peer.leave("team", 1))],
  ["resetting and hiding", ({ bo, seat }) => (bo.peer.resetVisibility(seat), bo.peer.hide(seat))],
])("%s on every tick leaves the rate alone", async ([, change]) => {
  const setup = await withSecret("class", { classTo: team });
  const { game, ada, seat } = setup;
  change(setup);
  game.step();
  const updates = record(ada.replica.updated$);
  for (let tick = 0; tick < 100; tick++) game.step((seat.open++, change(setup), 1));
  expect(updates.values.length).toBe(2);
});
