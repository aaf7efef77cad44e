import { once } from "node:events";
import {
  createServer,
  type Server as HttpServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  STATUS_CODES,
} from "node:http";
import type { Server as HttpsServer } from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { requireArgument } from "../schema/field-type.js";
import { webSocketLink } from "../transport/websocket-link.js";
import type { Peer } from "../world/peer.js";
import { World } from "../world/world.js";

const LOOPBACK = "127.0.0.1";
/** How long closing waits for a client to answer before it cuts the socket. */
const CLOSE_WAIT_MS = 1000;

/** Picks the world for a request, or none to turn it away. */
export type WorldRouter = (url: URL, request: IncomingMessage) => World | undefined | Promise<World | undefined>;

export interface ServeOptions {
  /** 0, the default, takes any free port. */
  readonly port?: number;
  /** The default is loopback. Give "0.0.0.0" or "::" to be reachable from other machines. */
  readonly host?: string;
  /** Attaches to this server, in place of listening. */
  readonly server?: HttpServer | HttpsServer;
  /** Takes only the connections to this path. */
  readonly path?: string;
  /**
   * The pages that may connect, such as "https://game.example". A client with no origin always may.
   * By default all may, but a page from another host comes without its cookies.
   */
  readonly origins?: readonly string[] | ((origin: string) => boolean);
}

export interface Server {
  readonly port: number;
  /** Closes the peers that came through this server. The worlds, and a server of yours, go on. */
  close(): Promise<void>;
}

/** Serves a world, or many, over WebSocket. */
export async function serve(worlds: World | WorldRouter, options: ServeOptions = {}): Promise<Server> {
  const { port = 0, host = LOOPBACK, server: given } = options;
  requireArgument(
    !given || (options.port ?? options.host) === undefined,
    "serve takes either a server, or a port and host",
  );
  const server =
    given ?? createServer((_, response) => response.writeHead(426).end("Connect with a tickwire Replica.\n"));
  const gateway = new Gateway(worlds, options, () => server.listeners("upgrade"));
  server.on("upgrade", gateway.upgrade);
  if (!given) await once(server.listen(port, host), "listening");
  let lastPort = 0;
  return {
    get port() {
      return (lastPort = (server.address() as AddressInfo | null)?.port ?? lastPort);
    },
    async close() {
      server.off("upgrade", gateway.upgrade);
      const stopped = given ? undefined : new Promise((resolve) => server.close(resolve));
      await gateway.close();
      if (!given) server.closeAllConnections();
      await stopped;
    },
  };
}

/** By their listeners, as several may share a server. */
const gateways = new WeakMap<object, Gateway>();

class Gateway {
  private readonly sockets = new Set<WebSocket>();
  /** Those for which the router has yet to choose a world. */
  private readonly waiting = new Set<Duplex>();
  private readonly peers = new Set<Peer>();
  /** One for each size limit, which ws applies before it has buffered a message. */
  private readonly upgraders = new Map<number, WebSocketServer>();
  private isClosed = false;

  constructor(
    private readonly worlds: World | WorldRouter,
    private readonly options: ServeOptions,
    private readonly listeners: () => readonly object[],
  ) {
    gateways.set(this.upgrade, this);
  }

  readonly upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer): void => {
    // Node has taken its own listener off, and a reset with none would end the process.
    socket.on("error", () => socket.destroy());
    if (!this.serves(request)) {
      const isWanted = this.listeners().some((listener) => gateways.get(listener)?.serves(request) ?? true);
      return isWanted ? undefined : turnAway(socket, 404);
    }
    this.waiting.add(socket);
    this.admit(request, socket, head)
      .catch((error: unknown) => {
        console.error("tickwire: choosing a world for a connection threw", error);
        turnAway(socket, 500);
      })
      .finally(() => this.waiting.delete(socket));
  };

  async close(): Promise<void> {
    this.isClosed = true;
    for (const socket of this.waiting) turnAway(socket, 503);
    for (const peer of this.peers) peer.close("the server closed");
    const closed = Array.from(
      this.sockets,
      (socket) => new Promise((resolve) => socket.once("close", resolve).close()),
    );
    const timer = setTimeout(() => this.sockets.forEach((socket) => socket.terminate()), CLOSE_WAIT_MS);
    await Promise.all(closed);
    clearTimeout(timer);
  }

  private serves({ url }: IncomingMessage): boolean {
    const { path } = this.options;
    return path === undefined || url?.split("?")[0] === path;
  }

  private async admit(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const { worlds } = this;
    const { url = "/", headers } = request;
    if (!this.allows(headers.origin)) return turnAway(socket, 403);
    if (!this.options.origins) withholdCredentials(headers);
    if (!URL.canParse(url, "ws://localhost")) return turnAway(socket, 400);
    const world = worlds instanceof World ? worlds : await worlds(new URL(url, "ws://localhost"), request);
    if (!world || this.isClosed) return turnAway(socket, 404);
    this.waiting.delete(socket);
    this.upgraderFor(world).handleUpgrade(request, socket, head, (webSocket) => {
      this.sockets.add(webSocket);
      webSocket.once("close", () => this.sockets.delete(webSocket));
      const info = { address: request.socket.remoteAddress, url, headers };
      world.accept(webSocketLink(webSocket), info).then(
        (peer) => this.remember(peer),
        () => {},
      );
    });
  }

  private remember(peer: Peer): void {
    // A peer outlives its socket while it may resume, so the set is swept in place of told.
    if (this.peers.size > 2 * this.sockets.size)
      for (const known of this.peers) if (known.closeReason !== undefined) this.peers.delete(known);
    this.peers.add(peer);
  }

  private allows(origin: string | undefined): boolean {
    const { origins } = this.options;
    if (origin === undefined || !origins) return true;
    return typeof origins === "function"
      ? origins(origin)
      : origins.some((allowed) => allowed.replace(/\/$/, "").toLowerCase() === origin.toLowerCase());
  }

  private upgraderFor({ maxPayload }: World): WebSocketServer {
    if (!this.upgraders.has(maxPayload))
      this.upgraders.set(maxPayload, new WebSocketServer({ noServer: true, clientTracking: false, maxPayload }));
    return this.upgraders.get(maxPayload)!;
  }
}

/** A browser adds a site's cookies to a WebSocket that any other site's page opens. */
function withholdCredentials(headers: IncomingHttpHeaders): void {
  const [page, site] = [headers.origin, `ws://${headers.host}`].map(
    (url = "") => URL.canParse(url) && new URL(url).hostname,
  );
  if (headers.origin === undefined || (page && page === site)) return;
  delete headers.cookie;
  delete headers.authorization;
}

function turnAway(socket: Duplex, status: number): void {
  if (socket.writableEnded) return;
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () =>
    socket.destroy(),
  );
}
