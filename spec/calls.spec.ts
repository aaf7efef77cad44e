import {
  type Caller,
  defineEvent,
  Entity,
  Networked,
  Refusal,
  Replica,
  Rpc,
  Synced,
  Synchronized,
  t,
  World,
} from "tickwire";
import { record } from "tickwire/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { copyOf, logOf, withClient } from "./support/setup.js";

let heard: string[] = [];

@Synchronized(1000)
class Door extends Entity {
  @Synced(0) name = "door";
  @Networked(t.uint8()) level = 0;

  @Rpc({ args: [t.uint8(), t.optional(t.ref(() => Door))], returns: t.string(), from: "anyone" })
  async knock(times: number, other?: Door, caller?: Caller) {
    if (times === 0) throw new Refusal("Knock at least once");
    if (times === 1) throw new Error("secret stack");
    if (times === 2) await new Promise(() => {});
    this.level = times;
    return `${times} by ${caller?.id} with ${other?.name}`;
  }
  @Rpc({ args: [t.float32()] }) async lock(force: number) {
    heard.push(`locked with ${force}`);
  }
  @Rpc({ to: "observers" }) creak() {
    heard.push(`creak at ${this.level}`);
  }
  @Rpc({ to: "owner", returns: t.uint32() }) async ask() {
    return (this.net.world as any).peerId as number;
  }
}
const Chat = defineEvent(t.struct({ text: t.string(10) }));
const schema = { types: { Door }, events: { Chat } };

async function withDoor(options = {}) {
  heard = [];
  const setup = await withClient({ ...schema, ...options });
  const other = await setup.game.join();
  const door = setup.world.spawn(Door, {}, { owner: setup.peer });
  await setup.game.settle();
  return { ...setup, other, door, own: copyOf(setup.client, door), foreign: copyOf(other, door) };
}

test("with no world, the method simply runs", async () => {
  expect(await new Door().knock(3, undefined, { id: 9 })).toBe("3 by 9 with undefined");
});

describe("a call to the authority", () => {
  test("gets its caller and references, and gives its result", async () => {
    const { game, foreign } = await withDoor({ latency: 0.1 });
    expect(await game.until(foreign.knock(3, foreign))).toBe("3 by 2 with door");
  });

  test("is the owner's alone by default", async () => {
    const { game, own, foreign } = await withDoor();
    await game.until(own.lock(1));
    await expect(game.until(foreign.lock(2))).rejects.toMatchObject({
      code: "refused",
      message: "Door.lock(): only the entity's owner may call it",
    });
    expect(heard).toEqual(["locked with 1"]);
  });

  test("passes on a refusal's text, and no other error's", async () => {
    const { game, world, own } = await withDoor();
    const errors = record(world.errors$, ({ message }) => message);
    await expect(game.until(own.knock(0))).rejects.toMatchObject({
      code: "refused",
      message: "Door.knock(): Knock at least once",
    });
    await expect(game.until(own.knock(1))).rejects.toMatchObject({
      code: "failed",
      message: "Door.knock(): its handler threw an error",
    });
    expect(errors.values).toEqual(["secret stack"]);
  });

  test.for<[string, (setup) => unknown]>([
    ["timeout", () => {}],
    ["despawned", ({ door }) => door.net.despawn()],
    ["disconnected", ({ other }) => other.peer.close()],
  ])("rejects with %s", async ([code, interrupt]) => {
    const setup = await withDoor();
    const call = setup.foreign.knock(2);
    setup.game.step();
    interrupt(setup);
    await expect(setup.game.until(call)).rejects.toMatchObject({ name: "CallError", code });
  });

  test("on an entity that is gone or hidden fails, and the world goes on", async () => {
    const { game, door, other, own, foreign } = await withDoor({ latency: 0.2 });
    other.peer.hide(door);
    game.step();
    await expect(game.until(foreign.knock(3))).rejects.toMatchObject({ code: "despawned" });
    door.net.despawn();
    await expect(game.until(own.knock(3))).rejects.toMatchObject({ code: "despawned" });
    expect(door.level).toBe(0);
  });

  test("throws at the caller for an argument that does not fit", async () => {
    const { own } = await withDoor();
    expect(() => own.knock(300)).toThrow("Door.knock().args.0 is 300");
    expect(() => own.lock(NaN)).toThrow("NaN or an infinity");
  });

  test("that nobody awaits reports its refusal", async () => {
    const { game, other, foreign } = await withDoor();
    const errors = record(other.replica.errors$, ({ name }) => name);
    void foreign.lock(1);
    await game.settle();
    expect(errors.values).toEqual(["CallError"]);
  });

  test("runs the server's override, which has no decorator", async () => {
    class ServerDoor extends Door {
      async lock(force: number) {
        await Promise.resolve();
        await super.lock(force * 2);
      }
    }
    const { game, world } = await withClient({ types: { Door: ServerDoor } });
    const client = await game.join({ types: { Door } });
    const door = world.spawn(Door, {}, { owner: client.peer });
    game.step();
    heard = [];
    await game.until(copyOf(client, door).lock(4));
    expect(heard).toEqual(["locked with 8"]);
  });
});

describe("a call from the authority", () => {
  test("reaches the observers, the owner or one peer", async () => {
    const { game, world, door, other } = await withDoor();
    (await game.join()).peer.hide(door);
    door.creak();
    game.step();
    expect(heard).toEqual(["creak at 0", "creak at 0"]);
    expect(await game.until(door.ask())).toBe(1);
    expect(await game.until(world.callOn(other.peer, door, "ask"))).toBe(2);
    await expect(game.until(world.callOn(3, door, "ask"))).rejects.toThrow("cannot see the entity");
  });

  test("cannot be made by a client", async () => {
    const { own } = await withDoor();
    await expect(own.ask()).rejects.toThrow("only the entity's authority may call it");
  });

  test.for([1, 2])("is seen in order: spawn, set, call, despawn, over %i ticks", async (ticks) => {
    const { game, world, replica } = await withClient({ ...schema, budget: 30 });
    heard = logOf(replica).lines;
    const door = world.spawn(Door);
    game.step(ticks - 1);
    door.level = 5;
    door.creak();
    world.despawn(door);
    game.step();
    expect(heard.filter((line) => !line.startsWith("updated"))).toEqual([
      "spawned door",
      "creak at 5",
      "despawned door",
    ]);
  });
});

test("events go both ways, to everyone or to some", async () => {
  const { game, world, replica, other } = await withDoor();
  const [own, others] = [record(replica.on(Chat)), record(other.replica.on(Chat))];
  world.on(Chat).subscribe(({ payload, peer }) => world.emit(Chat, { text: `${peer.id}: ${payload.text}` }));
  replica.emit(Chat, { text: "hi" });
  world.emit(Chat, { text: "psst" }, { to: other.peer });
  await game.settle();
  expect([own.values, others.values]).toEqual([[{ text: "1: hi" }], [{ text: "psst" }, { text: "1: hi" }]]);
  expect(() => replica.emit(Chat, { text: "far too long" })).toThrow("The event Chat.text");
  expect(() => world.emit(defineEvent(t.bool()), true)).toThrow("not in events");
});

describe("a reference in a message", () => {
  @Synchronized({ position: ["x", "y"] })
  class Seed extends Entity {
    @Synced(0) x = 0;
    y = 0;
  }
  @Synchronized
  class Farm extends Entity {
    @Rpc({ args: [t.uint8()], returns: t.ref(() => Seed), from: "anyone" })
    async plant(x: number) {
      for (let i = 0; i < 50; i++) this.net.world!.spawn(Seed);
      return this.net.world!.spawn(Seed, { x });
    }
    @Rpc({ returns: t.uint8(), from: "anyone" })
    async count() {
      return 300;
    }
  }
  const Sprouted = defineEvent(t.array(t.ref(() => Seed)));

  async function withFarm(options = {}) {
    const setup = await withClient({ types: { Seed, Farm }, events: { Sprouted }, ...options });
    setup.peer.viewFrom([0, 0], 10);
    const farm = setup.world.spawn(Farm);
    await setup.game.settle();
    return { ...setup, farm: copyOf(setup.client, farm) };
  }

  test.for([{}, { latency: 0.1 }, { budget: 100 }])(
    "leads to an entity that has only just spawned, with %o",
    async (options) => {
      const { game, world, replica, farm } = await withFarm(options);
      expect((await game.until(farm.plant(9)))?.x).toBe(9);
      const sprouts = record(replica.on(Sprouted), (seeds) => seeds.map((seed) => seed?.x));
      world.emit(Sprouted, [world.spawn(Seed, { x: 8 }), world.spawn(Seed, { x: 99 })]);
      game.step(5);
      expect(sprouts.values).toEqual([[8, undefined]]);
    },
  );

  test("is undefined in a result that the caller may not see", async () => {
    const { game, farm } = await withFarm();
    expect(await game.until(farm.plant(99))).toBeUndefined();
  });

  test("a result that does not fit is not blamed on the handler", async () => {
    const { game, world, farm } = await withFarm();
    const errors = record(world.errors$, ({ message }) => message);
    await expect(game.until(farm.count())).rejects.toThrow("its handler ran, but the result does not fit its type");
    expect(errors.values).toEqual(["Farm.count().value is 300, but must be a whole number from 0 to 255"]);
  });
});

describe("events that wait when the world closes a peer", () => {
  test("arrive before the close, in order, and only where they were meant to", async () => {
    const { game, world, replica, peer, other } = await withDoor({ latency: 0.1 });
    const [ours, theirs] = [replica, other.replica].map((side) => record(side.on(Chat), ({ text }) => text));
    world.emit(Chat, { text: "to all" });
    world.emit(Chat, { text: "kicked" }, { to: peer });
    peer.close();
    game.step(10);
    world.emit(Chat, { text: "game over" });
    world.close("the end");
    game.step(10);
    expect([ours.values, theirs.values]).toEqual([
      ["to all", "kicked"],
      ["to all", "game over"],
    ]);
    expect(other.replica.connection).toEqual({ status: "closed", reason: "the end" });
  });

  test("arrive when a subscriber closes it during a tick", async () => {
    const { game, world, replica, door } = await withDoor();
    const log: unknown[] = [];
    replica.updated$.subscribe(({ changes }) => log.push(changes));
    replica.on(Chat).subscribe(({ text }) => log.push(text));
    world.updated$.subscribe(() => (world.emit(Chat, { text: "game over" }), world.close()));
    door.level = 9;
    world.sync(door);
    game.step(3);
    expect(log).toEqual([{ level: 9 }, "game over"]);
  });
});

test("a peer that is turned away as it joins gets what was emitted to it, and not what was emitted to all", async () => {
  const { game, world } = await withClient(schema);
  world.emit(Chat, { text: "private" });
  world.peerJoined$.subscribe((peer) => (world.emit(Chat, { text: "full" }, { to: peer }), peer.close()));
  const replica = new Replica(schema);
  const texts = record(replica.on(Chat), ({ text }) => text);
  await expect(replica.connect(world.localLink())).rejects.toThrow("closed by the world");
  game.step();
  expect(texts.values).toEqual(["full"]);
});

test("a handler's own failed call is its fault, and not the caller's", async () => {
  class Gate extends Door {
    override async knock() {
      return String(await this.ask());
    }
    override async ask(): Promise<number> {
      throw new Refusal("not now");
    }
  }
  const { game, world, client } = await withClient({ types: { Door: Gate } });
  const errors = record(world.errors$, ({ message }) => message);
  const [orphan, owned] = [world.spawn(Gate), world.spawn(Gate, {}, { owner: client.peer })];
  game.step();
  for (const gate of [orphan, owned])
    await expect(game.until(copyOf<Door>(client, gate).knock(3))).rejects.toMatchObject({ code: "failed" });
  // That there is no owner to ask is ordinary play.
  expect(errors.values).toEqual(["A handler's call failed. Door.ask(): not now"]);
});

test("an event in the joining frame can send the replica on to another world", async () => {
  const [lobby, arena] = [new World(schema), new World(schema)];
  onTestFinished(() => [lobby, arena].forEach((world) => world.close()));
  for (const world of [lobby, arena]) world.start();
  arena.spawn(Door);
  lobby.peerJoined$.subscribe(() => lobby.emit(Chat, { text: "go on" }));
  const replica = new Replica(schema);
  const moved = new Promise((resolve) => {
    replica.on(Chat).subscribe(() => (replica.close(), resolve(replica.connect(arena.localLink()))));
  });
  await expect(replica.connect(lobby.localLink())).rejects.toThrow("the client left");
  await moved;
  expect([replica.connection.status, replica.of(Door).size]).toEqual(["connected", 1]);
});
