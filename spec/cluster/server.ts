// One process of the cluster. Its arguments are its own port and Redis's.
import { Room, Server } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { hostWorld } from "tickwire/colyseus";
import { Player, SEATS } from "./entities.js";
import { LOOPBACK } from "./processes.js";

class Duel extends Room {
  maxClients = SEATS;

  onCreate() {
    // Short, as the test waits for the killed process's clients to give up.
    const world = hostWorld<{ name: string }>(this, { types: { Player }, timeout: 3, grace: 2 });
    world.peerJoined$.subscribe((peer) =>
      world.spawn(Player, { name: peer.data.name, pid: process.pid }, { owner: peer }),
    );
  }

  onAuth(_, { name }) {
    return { name };
  }
}

process.on("disconnect", () => process.exit());

const [port, redisPort] = process.argv.slice(2).map(Number);
const redis = { host: LOOPBACK, port: redisPort };
const server = new Server({
  transport: new WebSocketTransport(),
  presence: new RedisPresence(redis),
  driver: new RedisDriver(redis),
  publicAddress: `${LOOPBACK}:${port}`,
  greet: false,
});
server.define("duel", Duel);
await server.listen(port, LOOPBACK);
process.send!("listening");
