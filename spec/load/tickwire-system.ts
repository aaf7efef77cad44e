import { Replica, World } from "tickwire";
import { serve as serveWorld } from "tickwire/node";
import { unitClass } from "../support/unit.js";
import { fieldsOf, type Game, LOOPBACK, TICK_RATE } from "./game.js";
import type { SystemClient, SystemServer } from "./system.js";

const Unit = unitClass({ isPositioned: true });

export async function serve(game: Game, radius: number): Promise<SystemServer> {
  const world = new World({
    types: { Unit },
    tickRate: TICK_RATE,
    authenticate: (auth) => auth as { follows: number },
  });
  const entities = game.units.map((unit) => world.spawn(Unit, fieldsOf(unit)));
  world.peerJoined$.subscribe((peer) => peer.follow(entities[peer.data.follows], radius));
  const { port } = await serveWorld(world, { host: LOOPBACK });
  return {
    port,
    tick() {
      game.advance(entities);
      world.step();
      return 0;
    },
    connectedCount: () => world.peers.filter(({ isConnected }) => isConnected).length,
  };
}

export async function join(port: number, follows: number, decodes: boolean): Promise<SystemClient> {
  const replica = new Replica({ types: { Unit } });
  await replica.connect(`ws://${LOOPBACK}:${port}`, { auth: { follows } });
  const client = { frames: 0, bytes: 0, mirror: decodes ? () => [...replica.of(Unit)] : undefined };
  // Acknowledgements and pongs are made below this point, so they go on whether it decodes or not.
  const { core } = replica as any;
  const apply = core.onFrame.bind(core);
  core.onFrame = (frame: Uint8Array) => {
    client.frames++;
    client.bytes += frame.length;
    if (decodes) apply(frame);
  };
  return client;
}
