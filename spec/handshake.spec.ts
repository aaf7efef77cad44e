import {
  decorate,
  defineEvent,
  Entity,
  linkPair,
  Networked,
  Refusal,
  Replica,
  Rpc,
  Synced,
  Synchronized,
  t,
  World,
} from "tickwire";
import { record, TestWorld, VirtualClock } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { logOf } from "./support/setup.js";
import { delivered, tappedLink } from "./support/tapped-link.js";

function playerWith(members) {
  class Player extends Entity {
    x = 0;
    y = 0;
    jump() {}
  }
  return decorate(Player, members, Synchronized());
}
const Player = playerWith({ x: Synced(0), y: Synced(1) });
const types = { Player };

test.for<[string, object, string]>([
  [
    "swapped fields",
    { types: { Player: playerWith({ x: Synced(1), y: Synced(0) }) } },
    "Player.x is float64() at index 0 on the world, but float64() at index 1 on this replica",
  ],
  [
    "another type",
    { types: { Player: playerWith({ x: Synced(0), y: Networked(t.uint8()) }) } },
    "Player.y is float64() at index 1 on the world, but int(0,255)",
  ],
  [
    "a missing field",
    { types: { Player: playerWith({ x: Synced(0) }) } },
    "Player.y is float64() at index 1 on the world, but missing",
  ],
  [
    "an extra RPC",
    { types: { Player: playerWith({ x: Synced(0), y: Synced(1), jump: Rpc() }) } },
    "Player.jump() is missing on the world",
  ],
  ["another key", { types: { Hero: Player } }, "the class Player is in types on the world, but missing"],
  ["an extra event", { events: { Chat: defineEvent(t.string()) } }, "the event Chat is missing on the world"],
])("connect rejects for %s, and no peer joins", async ([, options, message]) => {
  const game = new TestWorld({ types });
  const joins = record(game.world.peerJoined$);
  await expect(game.join(options)).rejects.toThrow(message);
  expect(joins.values).toEqual([]);
});

describe("authenticate", () => {
  const makeGame = () =>
    new TestWorld({
      types,
      async authenticate(auth) {
        await new Promise((resolve) => setTimeout(resolve, 5));
        if (auth === "banned") throw new Refusal("You are banned");
        if (auth === "crash") throw new Error("the password of the database is hunter2");
        return auth === "good" ? { name: "Ada" } : undefined;
      },
    });

  test("attaches its data to the peer", async () => {
    expect((await makeGame().join({ auth: "good" })).peer.data).toEqual({ name: "Ada" });
  });

  test.for([
    ["wrong", "authentication was refused", 0],
    ["banned", "You are banned", 0],
    ["crash", "authentication failed", 1],
  ] as const)("refuses %s before any state is sent", async ([auth, reason, errorCount]) => {
    const game = makeGame();
    const errors = record(game.world.errors$);
    game.world.spawn(Player);
    let log;
    await expect(game.join({ auth, setUp: (replica) => (log = logOf(replica)) })).rejects.toThrow(
      new Error(`Could not connect: ${reason}`),
    );
    expect([log.lines, errors.values.length]).toEqual([[], errorCount]);
  });
});

describe("accept refuses", () => {
  const hello = (body) => new TextEncoder().encode(`\x01${JSON.stringify(body)}`);

  test.for<[Uint8Array, string]>([
    [hello({ version: 99 }), "the world speaks protocol 1 and the client 99"],
    [hello({ version: 1, token: "guess", received: 0 }), "can no longer resume"],
    [hello({ version: 1, auth: "x".repeat(70_000) }), "is over 65536 bytes"],
    [hello(null), "it has no version"],
    [new TextEncoder().encode("GET / HTTP/1.1"), "Malformed message"],
    [new Uint8Array(0), "Malformed message"],
  ])("a bad hello (%#)", async ([packet, message]) => {
    const tap = tappedLink(new World({ types }));
    tap.inject(packet);
    await expect(tap.accepted).rejects.toThrow(message);
  });

  test("everyone, once the world has closed", async () => {
    const world = new World({ types });
    world.close("the match is over");
    await expect(new Replica({ types }).connect(world.localLink())).rejects.toThrow("the match is over");
  });

  test("a client that says nothing", async () => {
    const clock = new VirtualClock();
    const accepted = new World({ types, clock }).accept(linkPair()[0]);
    clock.advance(10_000);
    await expect(accepted).rejects.toThrow("the handshake took more than 10 s");
  });
});

describe("a replica", () => {
  async function connected() {
    const world = new World({ types });
    const players = [world.spawn(Player, { x: 1 }), world.spawn(Player, { x: 1 })];
    const replica = new Replica({ types });
    const tap = tappedLink(world);
    const connecting = replica.connect(tap.link);
    const peer = await tap.accepted;
    world.step();
    await connecting;
    return { world, players, replica, tap, peer };
  }

  test("applies nothing of a frame that is cut short, at any byte", async () => {
    for (let kept = 1, length = Infinity; kept < length; kept++) {
      const { world, players, replica, tap, peer } = await connected();
      await delivered();
      const copies = [...replica.of(Player)];
      const [errors, log] = [record(replica.errors$, ({ message }) => message), logOf(replica, ({ net }) => net.id)];
      tap.change = (frame) => ((length = frame.length), frame.subarray(0, kept));
      for (const player of players) player.x = Math.PI;
      world.spawn(Player);
      world.step();
      await delivered();
      expect(errors.values).toEqual([expect.stringContaining("Malformed message")]);
      expect(copies.map(({ x }) => x)).toEqual([1, 1]);
      expect(log.lines).toEqual(["spawned 1", "spawned 2", "disconnected 1", "disconnected 2"]);
      expect(peer.closeReason).toContain("Malformed message");
    }
  });

  test("learns why it was closed, and can connect anew", async () => {
    const { world, replica, peer } = await connected();
    peer.close("kicked for camping");
    await delivered();
    expect([replica.connection, replica.peerId]).toEqual([
      { status: "closed", reason: "kicked for camping" },
      undefined,
    ]);
    world.start();
    await replica.connect(world.localLink());
    expect([replica.peerId, replica.of(Player).size]).toEqual([2, 2]);
    await expect(replica.connect(world.localLink())).rejects.toThrow("connected already");
    world.close();
  });

  test("may close inside a subscriber", async () => {
    const { world, replica } = await connected();
    const log = logOf(replica, ({ net }) => net.id);
    replica.spawned$.subscribe(({ net }) => net.id === 3 && replica.close());
    world.spawn(Player);
    world.spawn(Player);
    world.step();
    await delivered();
    expect(log.lines.slice(2)).toEqual(["spawned 3", "spawned 4", ...[1, 2, 3, 4].map((id) => `disconnected ${id}`)]);
  });
});

test("a linkPair buffers until it is subscribed, never delivers inside send, and closes both ends", async () => {
  const [first, second] = linkPair();
  first.send(Uint8Array.of(1));
  await delivered();
  const received = record(second.message$, ([byte]) => byte);
  const own = record(first.message$);
  first.send(Uint8Array.of(2));
  first.close();
  expect([received.values, first.bufferedAmount]).toEqual([[1], 1]);
  await delivered();
  expect([received.values, received.isComplete, own.isComplete]).toEqual([[1, 2], true, true]);
});

test("a world that nobody started says so, once, and serves its client when it is", async () => {
  const clock = new VirtualClock();
  const [world, replica] = [new World({ types: {}, clock }), new Replica({ types: {}, clock })];
  const errors = record(world.errors$, ({ message }) => message);
  const connected = replica.connect(world.localLink());
  for (let second = 0; second < 30; second++) {
    await new Promise((resolve) => setImmediate(resolve));
    clock.advance(1000);
  }
  expect(errors.values).toEqual(["Peer 1 has waited 10 s for a first frame: call world.start() or step()"]);
  world.step();
  await connected;
});
