import { once } from "node:events";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer, type Socket } from "node:net";
import { filter, firstValueFrom } from "rxjs";
import { Entity, linkPair, Networked, Replica, Synchronized, t, webSocketLink, World } from "tickwire";
import { serve } from "tickwire/node";
import { record } from "tickwire/testing";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { heapInUse } from "./support/setup.js";

@Synchronized
class Unit extends Entity {
  @Networked(t.float64()) x = 0;
  @Networked(t.float64()) y = 0;
}
const types = { Unit };

function startWorld(options = {}) {
  const world = new World({ types, ...options });
  world.start();
  onTestFinished(() => world.close());
  return world;
}

async function startServer(worlds, options = {}) {
  const server = await serve(worlds, options);
  onTestFinished(() => server.close());
  return Object.assign(server, { url: `ws://127.0.0.1:${server.port}` });
}

async function connected(target, auth?) {
  const replica = new Replica({ types });
  onTestFinished(() => replica.close());
  await replica.connect(target, { auth });
  return replica;
}

const statusOf = (replica: Replica, status) =>
  firstValueFrom(replica.connection$.pipe(filter((it) => it.status === status)));

test("serve listens on loopback, tells authenticate of the request, and closes its peers with a reason", async () => {
  const world = startWorld({ authenticate: (auth, { address, url }) => ({ auth, address, url }) });
  world.spawn(Unit, { x: 5 });
  const server = await startServer(world);
  const replica = await connected(`ws://localhost:${server.port}/play?a=1`, { token: "é" });
  expect([...replica.of(Unit)].map(({ x }) => x)).toEqual([5]);
  expect(world.peers[0].data).toEqual({ auth: { token: "é" }, address: "127.0.0.1", url: "/play?a=1" });
  await server.close();
  expect(await statusOf(replica, "closed")).toEqual({ status: "closed", reason: "the server closed" });
  await expect(connected(server.url)).rejects.toThrow("ECONNREFUSED");
});

test("serve rejects when its port is taken", async () => {
  const { port } = await startServer(startWorld());
  await expect(serve(startWorld(), { port })).rejects.toThrow("EADDRINUSE");
});

test("serve attaches to a server, takes only its path and origins, and leaves the server running", async () => {
  const http = createServer((_, response) => response.end("page"));
  onTestFinished(() => void http.close());
  await once(http.listen(0, "127.0.0.1"), "listening");
  const server = await startServer(startWorld(), { server: http, path: "/play", origins: ["https://game.example/"] });
  const from = (origin, path = "/play") => connected(webSocketLink(new WebSocket(server.url + path, { origin })));
  await from("https://game.example");
  await expect(from("https://other.example")).rejects.toThrow("403");
  await expect(from("https://game.example", "/other")).rejects.toThrow("404");
  await server.close();
  expect(await (await fetch(`http://127.0.0.1:${server.port}`)).text()).toBe("page");
});

test("a page from another host comes without its cookies, unless origins admits it", async () => {
  const world = startWorld({ authenticate: (_, { headers }) => [headers.cookie, headers.authorization] });
  const [open, restricted] = [
    await startServer(world),
    await startServer(world, { origins: ["https://game.example"] }),
  ];
  const credentials = async ({ url }, origin?) => {
    await connected(
      webSocketLink(new WebSocket(url, { origin, headers: { cookie: "id=1", authorization: "Basic a" } })),
    );
    return world.peers.at(-1)!.data;
  };
  for (const origin of ["https://game.example", "null"])
    expect(await credentials(open, origin)).toEqual([undefined, undefined]);
  for (const origin of ["http://127.0.0.1:5173", undefined])
    expect(await credentials(open, origin)).toEqual(["id=1", "Basic a"]);
  expect(await credentials(restricted, "https://game.example")).toEqual(["id=1", "Basic a"]);
});

test("a closed link keeps nothing that the other side goes on sending", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  await once(server, "listening");
  const client = new WebSocket(`ws://127.0.0.1:${(server.address() as any).port}`);
  const [[socket]] = await Promise.all([once(server, "connection"), once(client, "open")]);
  const link = webSocketLink(socket);
  client.pause();
  link.close();
  client.send(Uint8Array.of(1));
  await once(socket, "message");
  client.terminate();
  expect(record(link.message$).values).toEqual([]);
});

test("serve routes to many worlds", async () => {
  const worlds = new Map(["/a", "/b"].map((path) => [path, startWorld()]));
  const { url } = await startServer(async ({ pathname }) => worlds.get(pathname));
  await connected(`${url}/b`);
  await expect(connected(`${url}/c`)).rejects.toThrow("404");
  expect([...worlds.values()].map(({ peers }) => peers.length)).toEqual([0, 1]);
});

test("a client that sends text, or far too much, is closed and the server goes on", async () => {
  const { url } = await startServer(startWorld());
  for (const message of ["hello", new Uint8Array(2 << 20)]) {
    const socket = new WebSocket(url);
    await once(socket, "open");
    socket.on("error", () => {}).send(message);
    await once(socket, "close");
  }
  expect((await connected(url)).connection.status).toBe("connected");
});

test("a replica comes back by itself when its socket is cut", async () => {
  const world = startWorld();
  const unit = world.spawn(Unit);
  const { port } = await startServer(world);
  const sockets: Socket[] = [];
  const proxy = createTcpServer((client) => {
    const server = connect(port, "127.0.0.1");
    for (const socket of [client, server]) sockets.push(socket.on("error", () => {}));
    client.pipe(server).pipe(client);
  });
  onTestFinished(() => void proxy.close());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const replica = await connected(`ws://127.0.0.1:${(proxy.address() as any).port}`);
  const [copy] = replica.of(Unit);
  for (const socket of sockets) socket.destroy();
  await statusOf(replica, "reconnecting");
  unit.x = 7;
  await expect.poll(() => copy.x, { timeout: 10_000 }).toBe(7);
  expect([replica.peerId, world.peers.length]).toEqual([1, 1]);
});

test("a socket that stops reading for 5 s under 4,000 moving entities converges, in bounded memory", async () => {
  const world = startWorld();
  const units = Array.from({ length: 4000 }, () => world.spawn(Unit));
  const { url } = await startServer(world);
  const socket = new WebSocket(url);
  const [slow, quick] = [await connected(webSocketLink(socket)), await connected(url)];
  const errors = [slow, quick, world].map(({ errors$ }) => record(errors$).values);
  const moving = setInterval(
    () => units.forEach((unit) => Object.assign(unit, { x: Math.random(), y: Math.random() })),
    20,
  );
  onTestFinished(() => clearInterval(moving));
  const before = heapInUse();
  socket.pause();
  const until = world.tick + 5 * world.tickRate;
  await expect.poll(() => quick.tick, { timeout: 40_000 }).toBeGreaterThan(until);
  // The frames of those ticks come to more than 9 MB.
  expect(heapInUse() - before).toBeLessThan(7e6);
  clearInterval(moving);
  socket.resume();
  const isCurrent = (replica) =>
    units.every(({ net, x, y }) => replica.find(net.id).x === x && replica.find(net.id).y === y);
  await expect.poll(() => [slow, quick].map(isCurrent), { timeout: 10_000 }).toEqual([true, true]);
  expect(errors.flat()).toEqual([]);
});

test("two worlds on one server refuse a third path, and leave other listeners theirs", async () => {
  const http = createServer();
  onTestFinished(() => void http.close());
  await once(http.listen(0, "127.0.0.1"), "listening");
  await startServer(startWorld(), { server: http, path: "/red" });
  const { url } = await startServer(startWorld(), { server: http, path: "/blue" });
  await Promise.all([connected(`${url}/red`), connected(`${url}/blue`)]);
  await expect(connected(`${url}/green`)).rejects.toThrow("404");
  const left = once(http, "upgrade");
  const client = new WebSocket(`${url}/green`).on("error", () => {});
  const [, socket] = await left;
  expect(socket.writableEnded).toBe(false);
  // An error with no listener would throw.
  socket.emit("error", new Error("read ECONNRESET"));
  client.terminate();
});

test("a timeout of years does not fire at once", async () => {
  const authenticate = () => new Promise((resolve) => setTimeout(resolve, 20, true));
  const { url } = await startServer(startWorld({ timeout: 1e9, authenticate }));
  expect((await connected(url)).connection.status).toBe("connected");
});

test("closing does not wait for a router", async () => {
  let onAsked;
  const asked = new Promise((resolve) => (onAsked = resolve));
  const server = await startServer(() => new Promise(() => onAsked()));
  const refused = expect(connected(server.url)).rejects.toThrow("503");
  await asked;
  await server.close();
  await refused;
});

test("an auth that is not JSON leaves no link open", async () => {
  const [ours, theirs] = linkPair();
  const closed = new Promise<void>((complete) => theirs.message$.subscribe({ complete }));
  await expect(new Replica({ types: {} }).connect(ours, { auth: 1n })).rejects.toThrow("BigInt");
  await expect(closed).resolves.toBeUndefined();
});
