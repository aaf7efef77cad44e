import { defineEvent, Entity, Networked, ownerAuthority, Replica, Synchronized, t, World } from "tickwire";
import { record } from "tickwire/testing";
import { expect, test } from "vitest";
import { withClient } from "./support/setup.js";
import { delivered, tappedLink } from "./support/tapped-link.js";

@Synchronized({ authority: ownerAuthority })
class Hoard extends Entity {
  @Networked(t.array(t.bool())) bits: boolean[] = [];
}
const Note = defineEvent(t.string());
const schema = { types: { Hoard }, events: { Note } };
const repeat = (count, action) => Array.from({ length: count }, action);

test.for<[string, (replica: Replica) => unknown]>([
  ["maxMessageBytes", (replica) => replica.emit(Note, "x".repeat(300_000))],
  ["maxMessagesPerSecond", (replica) => repeat(9000, () => replica.emit(Note, ""))],
  ["maxBytesPerSecond", (replica) => repeat(12, () => replica.emit(Note, "x".repeat(200_000)))],
  ["maxStateBytes", (replica) => repeat(3, () => replica.sync(replica.spawn(Hoard, { bits: Array(1e6).fill(true) })))],
])("a peer over %s is closed with that reason, and the others are untouched", async ([limit, overdo]) => {
  const { game, world, replica } = await withClient(schema);
  const other = await game.join();
  const errors = record(world.errors$);
  overdo(replica);
  await game.settle();
  expect(replica.connection).toEqual({ status: "closed", reason: expect.stringContaining(limit) });
  expect([world.peers, errors.values.length]).toEqual([[other.peer], 1]);
  game.assertConverged();
});

test("busy play stays well within the limits, also in the burst after an outage", async () => {
  const { game, world, replica, client } = await withClient(schema);
  const notes = record(world.on(Note));
  client.drop(10);
  for (let tick = 0; tick < 600; tick++) game.step((repeat(10, () => replica.emit(Note, "x".repeat(100))), 1));
  expect([notes.values.length, replica.connection.status]).toEqual([6000, "connected"]);
});

test.for([[[]], [[0]], [[4]], [[4, 255, 255, 255]], [[7, 0b1010]], [[2, 123, 125]]])(
  "a peer that sends the bytes %j is closed, and step does not throw",
  async ([bytes]) => {
    const world = new World(schema);
    const errors = record(world.errors$, ({ name }) => name);
    const replica = new Replica(schema);
    const tap = tappedLink(world);
    replica.connect(tap.link).catch(() => {});
    await tap.accepted;
    tap.inject(Uint8Array.from(bytes));
    await delivered();
    world.step();
    expect([replica.connection.reason, errors.values]).toEqual([
      expect.stringContaining("Malformed message"),
      ["ProtocolError"],
    ]);
  },
);
