import type { AddressInfo } from "node:net";
import { matchMaker, Room, Server } from "@colyseus/core";
import { Encoder, schema, StateView, t } from "@colyseus/schema";
import { Client } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { fieldsOf, type Game, LOOPBACK } from "./game.js";
import { Interest, Watcher } from "./interest.js";
import type { SystemClient, SystemServer } from "./system.js";

const coordinate = () => t.quantized({ min: 0, max: 655.35 });
const Unit = schema(
  {
    x: coordinate(),
    y: coordinate(),
    yaw: t.angle({ bits: 8 }),
    hp: t.uint8(),
    team: t.uint8(),
    level: t.uint16(),
    alive: t.boolean(),
    name: t.string(),
  },
  "Unit",
);
const State = schema({ units: t.map(Unit).view() }, "State");

export async function serve(game: Game, radius: number): Promise<SystemServer> {
  // Every view of a tick is encoded into this, and it must never have to grow in a measurement.
  Encoder.BUFFER_SIZE = 16 << 20;
  const entities = game.units.map((unit) => new Unit().assign(fieldsOf(unit)));
  const interest = new Interest(game.units, radius);

  class Field extends Room {
    state = new State();
    autoDispose = false;
    // The test's own loop sends the patches, right after the units move.
    patchRate = null;

    onCreate() {
      entities.forEach((entity, index) => this.state.units.set(index.toString(36), entity));
    }

    onJoin(client, { follows }) {
      client.view = new StateView();
      client.userData = new Watcher(follows);
    }
  }

  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define("field", Field);
  await server.listen(0, LOOPBACK);
  const room = matchMaker.getLocalRoomById((await matchMaker.createRoom("field", {})).roomId);

  return {
    port: (transport.server!.address() as AddressInfo).port,
    tick() {
      game.advance(entities);
      // Colyseus leaves it to the game to find who sees what. That is given to it for free.
      const start = performance.now();
      interest.refresh();
      for (const { userData } of room.clients) interest.update(userData);
      const free = performance.now() - start;
      for (const { view, userData } of room.clients) {
        for (const index of userData.entered) view!.add(entities[index]);
        for (const index of userData.left) view!.remove(entities[index]);
      }
      room.broadcastPatch();
      return free;
    },
    connectedCount: () => room.clients.length,
  };
}

export async function join(port: number, follows: number, decodes: boolean): Promise<SystemClient> {
  const room = await new Client(`ws://${LOOPBACK}:${port}`).join("field", { follows }, State);
  await new Promise((resolve) => room.onStateChange.once(resolve));
  const client = { frames: 0, bytes: 0, mirror: decodes ? () => [...(room.state.units?.values() ?? [])] : undefined };
  const apply = room.serializer.patch.bind(room.serializer);
  room.serializer.patch = (patch, cursor) => {
    client.frames++;
    client.bytes += patch.length;
    return decodes ? apply(patch, cursor) : [];
  };
  return client;
}
