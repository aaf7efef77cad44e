import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { CloseCode, definePlugins, matchMaker, Room, RoomPlugin, Server } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { build } from "esbuild";
import { Entity, Networked, Refusal, Replica, Rpc, Synchronized, t, type World } from "tickwire";
import { type HostOptions, hostWorld, roomLinks } from "tickwire/colyseus";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";

@Synchronized
class Player extends Entity {
  @Networked(t.string()) name = "";
  @Networked(t.int32()) score = 0;
  @Networked(t.bytes(1 << 20)) picture: Uint8Array = new Uint8Array();

  @Rpc({ args: [t.int32()], returns: t.int32() })
  async add(points: number) {
    return (this.score += points);
  }

  @Rpc({ args: [t.bytes(1 << 22)], returns: t.int32() })
  async upload(picture: Uint8Array) {
    this.picture = picture;
    return picture.length;
  }
}

const types = { Player };
let extraOptions: Partial<HostOptions<any>> = {};

class Arena extends Room {
  world!: World<any>;
  events: string[] = [];
  errors: Error[] = [];

  onCreate() {
    this.world = hostWorld<any>(this, { types, tickRate: 100, ...extraOptions });
    this.world.errors$.subscribe((error) => this.errors.push(error));
    this.world.peerJoined$.subscribe((peer) => this.world.spawn(Player, { name: peer.data.name }, { owner: peer }));
    this.onMessage("echo", (_, text) => text);
  }

  onAuth(_, { name }) {
    return { name };
  }

  onLeave(client, code) {
    this.events.push(`${client.auth.name} left with ${code}`);
  }

  onDispose() {
    this.events.push("disposed");
  }
}

class DropAwareArena extends Arena {
  onDrop(client) {
    this.events.push(`${client.auth.name} dropped`);
  }
}

class ImpatientArena extends Arena {
  onDrop(client) {
    void this.allowReconnection(client, 0.05);
  }
}

class StrictArena extends Arena {
  maxMessagesPerSecond = 10;
}

class DisposalPlugin extends RoomPlugin<any> {
  protected onDispose() {
    this.room.events.push("plugin disposed");
  }
}

class BareRoom extends Room {
  world = hostWorld(this, { types });
  plugins = definePlugins({ disposal: new DisposalPlugin() });
  events: string[] = [];
}

/** The network between one client and the server, which a test can break. */
class Cable {
  private readonly pairs = new Set<[client: Socket, server: Socket]>();
  private isCut = false;
  /** How many connections it has turned away while cut. */
  refusals = 0;
  /** The next connection gets no answer. */
  hangsOnce = false;
  readonly listener = createServer((client) => {
    if (this.isCut) return void (this.refusals++, client.destroy());
    const pair: [Socket, Socket] = [client, connect(port, "127.0.0.1")];
    this.pairs.add(pair);
    for (const socket of pair) socket.setNoDelay().on("error", () => {});
    if (!this.hangsOnce) client.pipe(pair[1]).pipe(client);
    this.hangsOnce = false;
  });

  /** Nothing more arrives on the open connections, either way, and neither end is told. */
  swallow() {
    for (const pair of this.pairs) for (const socket of pair) socket.unpipe().resume();
  }

  stopReading() {
    for (const [, server] of this.pairs) server.unpipe();
  }

  readAgain() {
    for (const [client, server] of this.pairs) server.pipe(client);
  }

  cut() {
    this.isCut = true;
    for (const pair of this.pairs) for (const socket of pair) socket.destroy();
    this.pairs.clear();
  }

  mend() {
    this.isCut = false;
  }
}

// The transport has Colyseus's defaults, but for the test that turns compression on.
let isCompressed = false;
const transport = new WebSocketTransport({ perMessageDeflate: true });
transport.server!.prependListener("upgrade", ({ headers }) => {
  if (!isCompressed) delete headers["sec-websocket-extensions"];
});
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
const cleanups: (() => unknown)[] = [];
let port: number;

const until = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

async function seat<R extends Room = Arena>(roomName = "arena", name = "Ada") {
  const cable = new Cable();
  await once(cable.listener.listen(0, "127.0.0.1"), "listening");
  const client = new Client(`ws://127.0.0.1:${(cable.listener.address() as any).port}`);
  // The seat is reserved directly, or Node's own WebSocket would reuse the idle HTTP connection.
  const room = await client.consumeSeatReservation(await matchMaker.joinOrCreate(roomName, { name }));
  cleanups.push(() => {
    room.reconnection.enabled = false;
    cable.cut();
    cable.listener.close();
  });
  const left = new Promise((resolve) => room.onLeave(resolve));
  return { cable, client, room, left, host: matchMaker.getLocalRoomById(room.roomId) as R };
}

async function join(roomName = "arena", name = "Ada") {
  const seated = await seat(roomName, name);
  const replica = new Replica({ types, callTimeout: 50 });
  cleanups.push(() => replica.close());
  await replica.connect(roomLinks(seated.room));
  const { world } = seated.host;
  const peer = world.peers.find(({ id }) => id === replica.peerId)!;
  const mine = [...replica.of(Player)].find(({ net }) => net.hasInputAuthority)!;
  return { ...seated, replica, world, peer, mine, original: world.find(mine.net.id) as Player };
}

beforeAll(async () => {
  // The SDK narrates its reconnections.
  vi.spyOn(console, "info").mockImplementation(() => {});
  server.define("arena", Arena);
  server.define("drop-aware", DropAwareArena);
  server.define("impatient", ImpatientArena);
  server.define("strict", StrictArena);
  server.define("bare", BareRoom);
  await server.listen(0, "127.0.0.1");
  port = (transport.server!.address() as any).port;
});

afterEach(async () => {
  extraOptions = {};
  isCompressed = false;
  await Promise.all(matchMaker.disconnectAll());
  for (const cleanup of cleanups.splice(0)) cleanup();
});

afterAll(() => server.gracefullyShutdown(false));

describe("joining", () => {
  it("replicates to every client of the room, beside the room's own messages", async () => {
    const [ada, bo] = [await join("arena", "Ada"), await join("arena", "Bo")];
    expect([...bo.replica.of(Player)].map(({ name }) => name)).toEqual(["Ada", "Bo"]);
    ada.original.score = 7;
    await until(() => expect(bo.replica.find(ada.mine.net.id)).toMatchObject({ score: 7 }));
    expect(await ada.mine.add(3)).toBe(10);
    expect(await ada.room.request("echo", "hello")).toBe("hello");
  });

  it("makes onAuth's result the peer's data", async () => {
    expect((await join()).peer.data).toEqual({ name: "Ada" });
  });

  it("gives authenticate the replica's auth and the room's client", async () => {
    extraOptions = { authenticate: (auth, { client }) => ({ auth, sessionId: client.sessionId }) };
    const { room, host } = await seat();
    await new Replica({ types }).connect(roomLinks(room), { auth: "ticket" });
    expect(host.world.peers[0].data).toEqual({ auth: "ticket", sessionId: room.sessionId });
  });

  it("frees the seat of a replica that is refused", async () => {
    extraOptions = {
      authenticate() {
        throw new Refusal("not today");
      },
    };
    const { room, left } = await seat();
    await expect(new Replica({ types }).connect(roomLinks(room))).rejects.toThrow("not today");
    expect(await left).toBe(CloseCode.CONSENTED);
  });

  it("works as a field of a room that has plugins and no hooks", async () => {
    const { room, host } = await seat<BareRoom>("bare");
    await new Replica({ types }).connect(roomLinks(room));
    expect(host.world.peers).toHaveLength(1);
    expect(() => hostWorld(host, { types })).toThrow("BareRoom hosts a world already");
    await room.leave();
    await until(() => expect(host.events).toEqual(["plugin disposed"]));
  });

  it("refuses a transport that hides its queue", async () => {
    const { room, host } = await seat();
    Object.defineProperty(host.clients[0].ref, "bufferedAmount", { value: undefined });
    await expect(new Replica({ types }).connect(roomLinks(room))).rejects.toThrow("cannot host a world");
    expect(host.errors[0].message).toContain("@colyseus/ws-transport");
  });

  it("says so when the room is not joined, or is left already", async () => {
    expect(() => roomLinks(Promise.resolve() as any)).toThrow("needs a joined room");
    const { room } = await seat();
    await room.leave();
    await expect(new Replica({ types }).connect(roomLinks(room))).rejects.toThrow("has left the room");
  });

  it("puts neither Colyseus nor the world in a client's bundle", async () => {
    const contents = 'export { roomLinks } from "../lib/colyseus/index.ts"';
    const stdin = { contents, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
    const { metafile } = await build({
      stdin,
      bundle: true,
      format: "esm",
      external: ["#websocket"],
      write: false,
      metafile: true,
    });
    const files = Object.keys(Object.values(metafile.outputs)[0].inputs);
    expect(files).toContain("lib/colyseus/room-link.ts");
    expect(files.filter((file) => /@colyseus|lib\/world/.test(file))).toEqual([]);
  });
});

describe("limits", () => {
  it("carries messages far over Colyseus's 4 kB, and of every size around a piece's", async () => {
    const { mine, original } = await join();
    const sizes = [250_000, ...Array.from({ length: 24 }, (_, index) => 3980 + index)];
    for (const picture of sizes.map((size) => randomBytes(size))) {
      await mine.upload(picture);
      expect(picture.equals(original.picture)).toBe(true);
      expect(picture.equals(mine.picture)).toBe(true);
    }
  });

  it("keeps the pieces of a message apart on a socket that compresses", async () => {
    isCompressed = true;
    const { mine, original } = await join();
    const picture = randomBytes(50_000);
    await mine.upload(picture);
    expect(picture.equals(original.picture)).toBe(true);
  });

  it.each([300_000, 2_000_000])("closes a client that sends %d bytes, for the world's reason", async (size) => {
    const { mine, replica, left } = await join();
    await expect(mine.upload(randomBytes(size))).rejects.toThrow("over maxMessageBytes");
    expect(replica.connection.status).toBe("closed");
    await left;
  });

  it("closes a client whose pieces are too short", async () => {
    const { room, peer, left } = await join();
    room.sendBytes("__tw", Uint8Array.of(1, 4));
    await left;
    expect(peer.closeReason).toContain("no known kind");
  });

  it("leaves the room's maxMessagesPerSecond to the room's own messages", async () => {
    const { mine, room, left, peer } = await join("strict");
    expect(await mine.upload(randomBytes(250_000))).toBe(250_000);
    for (let i = 0; i < 100; i++) room.send("echo");
    expect(await left).toBe(CloseCode.WITH_ERROR);
    expect(peer.closeReason).toBe("the client left the room");
  });

  it("holds frames back from a client that stops reading, and catches it up", async () => {
    const [slow, other] = [await join("arena", "Slow"), await join("arena", "Other")];
    const { world, original } = slow;
    const client = slow.host.clients.get(slow.room.sessionId)!;
    const socket = client.ref as any;
    slow.room.onMessage("filler", () => {});
    slow.cable.stopReading();
    // The room fills the socket, so that nothing but bufferedAmount can tell the world.
    await until(() => {
      client.sendBytes("filler", new Uint8Array(1 << 20));
      expect(socket.bufferedAmount).toBeGreaterThan(8 << 20);
    });
    const before = socket.bufferedAmount;
    for (let i = 0; i < 50; i++) {
      original.picture = randomBytes(10_000);
      original.score++;
      world.step();
    }
    expect(socket.bufferedAmount).toBeLessThanOrEqual(before);
    await until(() => expect(other.replica.find(original.net.id)).toMatchObject({ score: 50 }));
    expect(slow.mine.score).toBe(0);
    slow.cable.readAgain();
    await until(() => expect(slow.mine.score).toBe(50));
    expect(Buffer.from(slow.mine.picture).equals(original.picture)).toBe(true);
  });
});

describe("reconnection", () => {
  it.each(["arena", "drop-aware"])("resumes in %s with the same instances, and loses nothing", async (roomName) => {
    const { cable, replica, room, host, world, peer, mine, original } = await join(roomName);
    for (const round of [1, 2]) {
      cable.swallow();
      const picture = randomBytes(20_000);
      const calls = [mine.add(1), mine.upload(picture)];
      original.name = `Ada ${round}`;
      world.step();
      cable.cut();
      await until(() => expect([peer.isConnected, replica.connection.status]).toEqual([false, "reconnecting"]));
      calls.push(mine.add(10));
      await until(() => expect(cable.refusals).toBeGreaterThanOrEqual(round));
      cable.mend();
      expect(await Promise.all(calls)).toEqual([11 * round - 10, 20_000, 11 * round]);
      expect(mine.name).toBe(`Ada ${round}`);
      expect(picture.equals(mine.picture)).toBe(true);
    }
    expect(replica.find(original.net.id)).toBe(mine);
    expect(world.peers).toHaveLength(1);
    expect(world.peers[0]).toBe(peer);
    expect(await room.request("echo", "still here")).toBe("still here");
    expect(host.events).toEqual(roomName === "arena" ? [] : ["Ada dropped", "Ada dropped"]);
    expect(host.errors).toEqual([]);
  });

  it("replaces a socket that goes silent without closing", async () => {
    extraOptions = { timeout: 0.5 };
    const { cable, world, peer, mine } = await join();
    cable.swallow();
    expect(await mine.add(5)).toBe(5);
    expect(world.peers[0]).toBe(peer);
  });

  it("gives up on a new socket that never opens, and tries another", async () => {
    extraOptions = { grace: 600 };
    const { cable, mine } = await join();
    cable.cut();
    cable.mend();
    cable.hangsOnce = true;
    expect(await mine.add(5)).toBe(5);
    expect(cable.hangsOnce).toBe(false);
  });

  it.each(["arena", "drop-aware"])("frees the seat in %s when the grace period ends", async (roomName) => {
    extraOptions = { grace: 0.1 };
    const { cable, host, peer } = await join(roomName);
    host.autoDispose = false;
    cable.cut();
    await until(() => expect(host.events).toContain("Ada left with 1006"));
    expect(peer.closeReason).toContain("did not resume");
    await until(async () => expect((await matchMaker.getRoomById(host.roomId)).clients).toBe(0));
  });

  it("ends the peer when a shorter reservation of the room's own runs out", async () => {
    extraOptions = { grace: 600 };
    const { cable, peer } = await join("impatient");
    cable.cut();
    await until(() => expect(peer.closeReason).toBe("the client left the room"));
  });

  it("gives the seat to a new replica after a reload", async () => {
    const { cable, client, room, world, peer } = await join();
    room.reconnection.enabled = false;
    cable.cut();
    await until(() => expect(peer.isConnected).toBe(false));
    cable.mend();
    const replica = new Replica({ types });
    await replica.connect(roomLinks(await client.reconnect(room.reconnectionToken)));
    expect(peer.closeReason).toBe("a new replica took its seat");
    expect(world.peers.map(({ data }) => data)).toEqual([{ name: "Ada" }]);
    expect(replica.of(Player).size).toBe(1);
  });
});

describe("leaving", () => {
  it.each<[string, (ada: Awaited<ReturnType<typeof join>>) => unknown]>([
    ["replica.close", ({ replica }) => replica.close()],
    ["room.leave", ({ room }) => room.leave()],
    ["peer.close", ({ peer }) => peer.close()],
    ["client.leave", ({ host, room }) => host.clients.get(room.sessionId)!.leave()],
  ])("%s ends the peer, the seat and the replica", async (_, leave) => {
    extraOptions = { grace: 600 };
    const [ada, bo] = [await join("arena", "Ada"), await join("arena", "Bo")];
    // Colyseus logs the SDK's attempt to come back from a kick.
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    cleanups.push(() => logged.mockRestore());
    leave(ada);
    await ada.left;
    await until(() => expect(ada.replica.connection.status).toBe("closed"));
    await until(() => expect([...bo.replica.of(Player)].map(({ name }) => name)).toEqual(["Bo"]));
    await until(() => expect(ada.host.events).toEqual([expect.stringContaining("Ada left")]));
    expect(ada.world.peers).toHaveLength(1);
  });

  it("tells the replica why its peer was closed", async () => {
    const { peer, replica, left } = await join();
    peer.close("too many fouls");
    await left;
    expect(replica.connection).toEqual({ status: "closed", reason: "too many fouls" });
  });

  it("closes the world with the room, even while a peer is away", async () => {
    const [ada, bo] = [await join("arena", "Ada"), await join("arena", "Bo")];
    const { host, world } = ada;
    bo.cable.cut();
    await until(() => expect(bo.peer.isConnected).toBe(false));
    const close = vi.spyOn(world, "close");
    await host.disconnect(CloseCode.SERVER_SHUTDOWN);
    expect(close).toHaveBeenCalledOnce();
    expect(world.peers).toEqual([]);
    expect(host.events).toContain("disposed");
    expect(await ada.left).toBe(CloseCode.SERVER_SHUTDOWN);
    expect(ada.replica.connection).toEqual({ status: "closed", reason: "the client left the room with code 4001" });
  });
});
