import { Entity, Networked, Replica, Synchronized, t, World } from "tickwire";
import { serve as serveWorld } from "tickwire/node";
import { fieldsOf, type Game, LOOPBACK, TICK_RATE } from "./game.js";
import type { SystemClient, SystemServer } from "./system.js";

@Synchronized({ position: ["x", "y"] })
class Unit extends Entity {
  @Networked(t.float(0, 655.35, 0.01)) x = 0;
  @Networked(t.float(0, 655.35, 0.01)) y = 0;
  @Networked(t.angle(8)) yaw = 0;
  @Networked(t.uint8()) hp = 100;
  @Networked(t.uint8()) team = 0;
  @Networked(t.uint16()) level = 1;
  @Networked(t.bool()) alive = true;
  @Networked(t.string()) name = "";
}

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
