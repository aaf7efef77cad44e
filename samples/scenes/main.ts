// A lobby and two levels on a real socket. Bo loads slowly, and Cy joins after some crates have gone.
import { World } from "tickwire";
import { serve } from "tickwire/node";
import { Client } from "./client.js";
import { enterLevel } from "./host.js";
import { type LevelName, schema } from "./levels.js";

const world = new World(schema);
const server = await serve(world);
world.start();
const clients: Client[] = [];

async function join(name: string, loadMilliseconds: number): Promise<Client> {
  console.log(`world | ${name} joins`);
  const client = new Client(name, loadMilliseconds);
  clients.push(client);
  await client.replica.connect(`ws://127.0.0.1:${server.port}`);
  await client.whenReady(world.scenes.current.sequence);
  return client;
}

async function play(level: LevelName): Promise<void> {
  console.log(`\nworld | changes to the ${level}`);
  const { points } = enterLevel(world, level);
  await world.scenes.whenLoaded();
  console.log(`world | has everyone in the ${level}, with a score of ${points}`);
  await Promise.all(clients.map((client) => client.whenReady(world.scenes.current.sequence)));
}

await play("lobby");
const ada = await join("Ada", 20);
const bo = await join("Bo", 700);

await play("docks");
await ada.hit("fish", 2);
await bo.hit("tea", 2);
await bo.hit("rope", 1);
const cy = await join("Cy", 20);

await play("mine");
await cy.hit("gold", 2);

world.close();
await server.close();
