// npm run test:cluster: two server processes share a Redis, and one is killed.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";
import { Replica } from "tickwire";
import { roomLinks } from "tickwire/colyseus";
import { Player, SEATS } from "./entities.js";
import { endAll, failureOf, freePort, LOOPBACK, own } from "./processes.js";
import { startRedis } from "./redis.js";

const DEADLINE_MS = 90_000;

type Member = Awaited<ReturnType<typeof join>>;

let awaited = "the processes to start";
let joined = 0;

async function until(what: string, holds: () => boolean) {
  awaited = what;
  while (!holds()) await sleep(20);
}

async function startServer(redisPort: number) {
  const port = await freePort();
  const child = own(fork(new URL("server.ts", import.meta.url), [`${port}`, `${redisPort}`]));
  await Promise.race([once(child, "message"), failureOf(child, "A server")]);
  return { child, pid: child.pid!, client: new Client(`ws://${LOOPBACK}:${port}`) };
}

async function join(client: Client) {
  const name = `player${++joined}`;
  awaited = `${name} to get a room`;
  const room = await client.joinOrCreate("duel", { name });
  const replica = new Replica({ types: { Player } });
  await replica.connect(roomLinks(room));
  const player = [...replica.of(Player)].find(({ net }) => net.hasInputAuthority)!;
  assert.equal(player.name, name);
  return { room, replica, player };
}

async function joinMany(client: Client, count: number) {
  const members: Member[] = [];
  while (members.length < count) members.push(await join(client));
  return members;
}

/** Each member's world ticks, answers its call, and shows it the players of its room and no others. */
async function expectPlay(members: Member[]) {
  for (const { room, replica, player } of members) {
    const { age, score, name } = player;
    assert.equal(await player.scorePoint(), score + 1);
    await until(`the world of ${name} to tick`, () => player.age > age + 1);
    const mates = members.filter((other) => other.room.roomId === room.roomId);
    const names = (players: Player[]) => players.map((it) => it.name).sort();
    assert.deepEqual(names([...replica.of(Player)]), names(mates.map((mate) => mate.player)));
    await until(`the room to see ${name} score`, () =>
      mates.every((mate) => (mate.replica.find(player.net.id) as Player).score === player.score),
    );
  }
}

const roomCount = (members: Member[]) => new Set(members.map(({ room }) => room.roomId)).size;

async function run() {
  const redisPort = await startRedis();
  const [survivor, victim] = [await startServer(redisPort), await startServer(redisPort)];
  console.log("Started Redis and two server processes.");

  // All ask one process, so a room on the other can only have come through Redis.
  const members: Member[] = [];
  const on = ({ pid }) => members.filter(({ player }) => player.pid === pid);
  // A seat is left free on the victim, so that the matchmaker goes on to offer a dead room.
  while (on(survivor).length < 2 * SEATS || on(victim).length < SEATS || on(victim).length % SEATS === 0) {
    assert(members.length < 20 * SEATS, "the rooms were not spread over both processes");
    members.push(await join(survivor.client));
    // Rooms go to the process with the fewest, and each publishes its count once a second.
    await sleep(300);
  }
  const [spared, lost] = [on(survivor), on(victim)];
  await expectPlay(members);
  console.log(`${members.length} clients play in ${roomCount(spared)} + ${roomCount(lost)} rooms.`);

  const interruptions: unknown[] = [];
  for (const { replica } of spared)
    replica.connection$.subscribe((state) => state.status === "connected" || interruptions.push(state));
  victim.child.kill("SIGKILL");
  await once(victim.child, "exit");
  await expectPlay(spared);
  console.log(`Killed the second process. The first one's ${spared.length} clients play on.`);

  const newcomers = await joinMany(survivor.client, 2 * SEATS);
  console.log(`${newcomers.length} new clients got ${roomCount(newcomers)} rooms.`);

  await until("the killed process's clients to close", () =>
    lost.every(({ replica }) => replica.connection.status === "closed" && replica.of(Player).size === 0),
  );
  const returners = await joinMany(survivor.client, lost.length);
  console.log(`The killed process's ${lost.length} clients closed, and joined anew.`);

  const everyone = [...spared, ...newcomers, ...returners];
  assert(everyone.every(({ player }) => player.pid === survivor.pid));
  await expectPlay(everyone);
  assert.deepEqual(interruptions, []);
  console.log(`Passed: ${everyone.length} clients play in ${roomCount(everyone)} rooms on the first process.`);
}

// The SDK narrates each attempt to reconnect.
console.info = () => {};
const overdue = sleep(DEADLINE_MS).then(() =>
  assert.fail(`after ${DEADLINE_MS / 1000} s, still waiting for ${awaited}`),
);
try {
  await Promise.race([run(), overdue]);
} catch (error) {
  console.error("Failed:", error);
  process.exitCode = 1;
}
await endAll();
process.exit();
