// A server and three clients on a real socket. Ada shoots at Bo, and Cy joins late.
import { setTimeout as sleep } from "node:timers/promises";
import { Replica, webSocketLink, World } from "tickwire";
import { serve } from "tickwire/node";
import { Player } from "./entities.js";

const world = new World({ types: { Player }, authenticate: (auth) => ({ name: String(auth) }) });
world.peerJoined$.subscribe((peer) => world.spawn(Player, { name: peer.data.name }, { owner: peer }));
const server = await serve(world);
world.start();

const bytes = new Map<string, number>();

async function join(name: string): Promise<Replica> {
  const replica = new Replica({ types: { Player } });
  const say = (text: string): void => console.log(`${name.padEnd(3)} | ${text}`);
  const players = replica.of(Player);
  players.spawned$.subscribe((player) => say(`spawned   ${player.name}, health ${player.health}`));
  players.updated$.subscribe(({ entity, changes }) => say(`updated   ${entity.name} ${JSON.stringify(changes)}`));
  players.despawned$.subscribe(({ entity, reason }) => say(`despawned ${entity.name} (${reason})`));

  const link = webSocketLink(`ws://127.0.0.1:${server.port}`);
  const connected = replica.connect(link, { auth: name });
  link.message$.subscribe((message) => bytes.set(name, (bytes.get(name) ?? 0) + message.length));
  await connected;
  return replica;
}

const replicas = [await join("Ada"), await join("Bo")];
const [ada, bo] = world.of(Player);

async function shoot(): Promise<void> {
  ada.ammo--;
  bo.damage(50);
  await sleep(400);
}

await shoot();
replicas.push(await join("Cy"));
await shoot();
world.despawn(bo);
await sleep(200);

console.log(`\nBytes received in ${world.tick} ticks, with the handshake:`);
for (const [name, count] of bytes) console.log(`${name.padEnd(3)} | ${count}`);
console.log();

for (const replica of replicas) replica.close();
world.stop();
await server.close();
