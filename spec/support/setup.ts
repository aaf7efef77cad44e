import { decorate, Entity, Networked, Synchronized } from "tickwire";
import { record, type TestClient, TestWorld } from "tickwire/testing";

/** A world with these options, and one client that has joined it. */
export async function withClient(options: ConstructorParameters<typeof TestWorld<any, any>>[0]) {
  const game = new TestWorld(options);
  const client = await game.join();
  return { game, world: game.world, client, replica: client.replica, peer: client.peer };
}

export function copyOf<E extends Entity>({ replica }: TestClient, entity: E) {
  return replica.find(entity.net.id) as E;
}

/** An entity with one field, `value`, already replicated to one client. */
export async function withField(type, makeInitial: () => any) {
  class Holder extends Entity {
    value = makeInitial();
  }
  decorate(Holder, { value: Networked(type) }, Synchronized());
  const setup = await withClient({ types: { Holder } });
  const { game, world, client } = setup;
  const errors = record(world.errors$, ({ message }) => message);
  const entity = world.spawn(Holder);
  game.step();
  const frames = framesOf(client);
  /** Runs a tick, and gives the size of its frame. */
  const sync = () => (game.step(), frames.values.at(-1)!.length);
  return { ...setup, Holder, entity, copy: copyOf(client, entity), errors, sync };
}

const FRAME = 4;

export function framesOf({ packets$ }: TestClient) {
  const values: Uint8Array[] = [];
  packets$.subscribe((packet) => packet[0] === FRAME && values.push(packet));
  return { values };
}

/** What a side's streams say, in order, as text. */
export function logOf(side, nameOf = (entity) => entity.name) {
  const lines: string[] = [];
  side.spawned$.subscribe((entity) => lines.push(`spawned ${nameOf(entity)}`));
  side.updated$.subscribe(({ entity, changes }) => lines.push(`updated ${nameOf(entity)} ${JSON.stringify(changes)}`));
  side.despawned$.subscribe(({ entity, reason }) => lines.push(`${reason} ${nameOf(entity)}`));
  return { lines, take: () => lines.splice(0) };
}

export function heapInUse() {
  gc!();
  gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
