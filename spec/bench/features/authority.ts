import { Entity, Networked, ownerAuthority, Rpc, Synchronized, t, World } from "tickwire";
import { seededRandom, VirtualClock } from "tickwire/testing";
import { BenchClient, stillClock } from "../bench-client.js";
import { check, median, medians, time } from "../measure.js";

/** A thousand calls, there and back: the time on each side, and the bytes of one. */
export async function rpcRoundTrips() {
  @Synchronized
  class Adder extends Entity {
    @Rpc({ args: [t.uint16(), t.uint16()], returns: t.uint32(), from: "anyone" }) async add(a: number, b: number) {
      return a + b;
    }
  }
  const world = new World({ types: { Adder }, clock: stillClock, limits: { maxMessagesPerSecond: 1e6 } });
  const client = new BenchClient(world, { types: { Adder } });
  world.spawn(Adder);
  world.step();
  client.deliverToReplica();
  const [adder] = client.replica.of(Adder);
  const rounds: { server: number; client: number; bytes: number }[] = [];
  for (let round = 0; round < 200; round++) {
    client.bytes = client.bytesSent = 0;
    const start = performance.now();
    const calls = Array.from({ length: 1000 }, (_, index) => adder.add(index, round));
    const sent = performance.now();
    client.deliverToWorld();
    await Promise.resolve();
    world.step();
    const answered = performance.now();
    client.deliverToReplica();
    const sums = await Promise.all(calls);
    rounds.push({
      server: answered - sent,
      client: sent - start + performance.now() - answered,
      bytes: (client.bytes + client.bytesSent) / 1000,
    });
    check(
      sums.every((sum, index) => sum === index + round),
      "a reply is wrong",
    );
  }
  return Object.fromEntries(
    ["server", "client", "bytes"].map((name) => [name, median(rounds.slice(100).map((it) => it[name]))]),
  );
}

/** 200 clients each move a cursor that all the others see. */
export function relay() {
  @Synchronized({ authority: ownerAuthority })
  class Cursor extends Entity {
    @Networked(t.uint16()) x = 30_000;
    @Networked(t.uint16()) y = 30_000;
  }
  const random = seededRandom(1);
  const world = new World({ types: { Cursor }, clock: stillClock });
  const clients = Array.from(
    { length: 200 },
    () => new BenchClient(world, { types: { Cursor }, clock: new VirtualClock() }),
  );
  const cursors = clients.map(({ replica }) => replica.spawn(Cursor));
  const figures = medians(
    () => {
      for (const client of clients) client.bytes = 0;
      const sending = time(() => {
        cursors.forEach((cursor, index) => {
          cursor.x += Math.round(random() * 40 - 20);
          cursor.y += Math.round(random() * 40 - 20);
          clients[index].replica.sync(cursor);
        });
      });
      const server = time(() => (clients.forEach((client) => client.deliverToWorld()), world.step()));
      const applying = time(() => clients.forEach((client) => client.deliverToReplica()));
      return {
        server,
        client: (sending + applying) / clients.length,
        bytes: clients.reduce((sum, { bytes }) => sum + bytes, 0),
      };
    },
    200,
    200,
  );
  check(
    cursors.every(({ net, x }) => (clients[7].replica.find(net.id) as Cursor).x === x),
    "a cursor differs",
  );
  return figures;
}
