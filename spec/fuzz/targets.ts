import assert from "node:assert/strict";
import { Subject } from "rxjs";
import { Entity, type Link, Replica, SceneLoader, Timeline, World } from "tickwire";
import { Playback, Recording, RecordingError } from "tickwire/recording";
import { seededRandom, VirtualClock } from "tickwire/testing";
import { stillClock } from "../bench/bench-client.js";
import { Cheer, Hero, Kite, playTick, recordMatch, schema, stateOf } from "../support/match.js";
import { below, pick, type Random } from "../support/random-data.js";
import { mutate, mutateJson } from "./mutate.js";

const FRAME = 4;

/** A link that delivers at once. */
function openLink(send: (bytes: Uint8Array) => unknown = () => {}) {
  const message$ = new Subject<Uint8Array>();
  const link: Link = { message$, send, close: () => message$.complete(), bufferedAmount: 0 };
  return { link, deliver: (bytes: Uint8Array) => message$.next(bytes) };
}

function makeWorld() {
  const world = new World({ ...schema, clock: stillClock, masterChangesScenes: true });
  world.peerJoined$.subscribe((owner) => world.spawn(Hero, {}, { owner }));
  return world;
}

/** Valid traffic of a short game, in both directions. Each upward packet has the ticks that ran before it. */
function converse(seed: number) {
  const random = seededRandom(seed);
  const [world, clock] = [makeWorld(), new VirtualClock()];
  const replica = new Replica({ ...schema, clock });
  const timeline = new Timeline(replica);
  const loader = new SceneLoader(replica, () => {});
  const down: Uint8Array[] = [];
  const up: { packet: Uint8Array; tick: number }[] = [];
  const toReplica = openLink((packet) => up.push({ packet, tick: world.tick }));
  const toWorld = openLink((packet) => down.push(packet));
  void world.accept(toWorld.link);
  replica.connect(toReplica.link, { auth: { name: "Ada" } }).catch(() => {});
  replica.errors$.subscribe();
  const sent = { up: 0, down: 0 };
  const exchange = () => {
    while (sent.up < up.length || sent.down < down.length) {
      if (sent.up < up.length) toWorld.deliver(up[sent.up++].packet);
      if (sent.down < down.length) toReplica.deliver(down[sent.down++]);
    }
  };
  for (let tick = 0; tick < 7; tick++) {
    exchange();
    for (let i = 0; i < 3; i++) playTick(world, random);
    world.step();
    exchange();
    const [hero] = replica.of(Hero);
    const kite = [...replica.of(Kite)][0] ?? replica.spawn(Kite, { tails: [["a"], ["b", "c"]] });
    kite.height += random();
    kite.tails.reverse().push([`t${tick}`]);
    pick(random, [
      () => hero?.trade(1.5, ["gem"]),
      () => replica.emit(Cheer, tick),
      () => kite.net.releaseOwnership(),
      () => kite.net.hasStateAuthority && kite.net.despawn(),
      () => loader.change(1, "map"),
      () => hero?.net.hasInputAuthority && timeline.input(hero, "input", { jump: true }),
    ])();
    clock.advance(34);
  }
  exchange();
  return { down, up };
}

const conversations = Array.from({ length: 40 }, (_, seed) => converse(seed));
const { file } = await recordMatch(280);

const isJson = (packet: Uint8Array) => packet[1] === 0x7b && packet[0] < FRAME;
const spoil = (random: Random, packet, others) =>
  isJson(packet) && random() < 0.7 ? mutateJson(random, packet) : mutate(random, packet, others);

// A mutation can also turn "loaded" into a well-formed "failed to load", which is reported as any other.
const isExpected = ({ name, message }: Error) =>
  ["ProtocolError", "CallError"].includes(name) || /^Peer \d+ failed to load scene/.test(message);

function expectOnlyProtocolErrors(side: World | Replica) {
  const unexpected: Error[] = [];
  side.errors$.subscribe((error) => isExpected(error) || unexpected.push(error));
  return () => {
    if (unexpected.length > 0) throw unexpected[0];
  };
}

/** Each runs one case, throws if a guarantee broke, and says whether the input was refused. */
export const targets: Record<string, (random: Random) => boolean> = {
  "frames and welcomes"(random) {
    const { down } = pick(random, conversations);
    const index = below(random, down.length);
    const replica = new Replica({ ...schema, clock: stillClock });
    const checkErrors = expectOnlyProtocolErrors(replica);
    const { link, deliver } = openLink();
    if (random() < 0.2) new Timeline(replica).advance();
    replica.connect(link).catch(() => {});
    // Acknowledgements would be of frames that this replica has not sent.
    for (const packet of down.slice(0, index)) if (packet[0] <= FRAME) deliver(packet);
    const entities = [...replica.of(Entity)];
    const view = { of: () => entities, scene: undefined };
    const before = stateOf(view);
    let events = 0 - entities.length;
    replica.spawned$.subscribe(() => events++);
    replica.updated$.subscribe(() => events++);
    deliver(spoil(random, down[index], down));
    const isRefused = replica.connection.status === "closed";
    if (isRefused) assert.deepEqual([events, stateOf(view)], [0, before], "a bad frame was partly applied");
    for (const packet of down.slice(index + 1, index + 3)) if (packet[0] === FRAME) deliver(packet);
    checkErrors();
    return isRefused;
  },

  "client messages and hellos"(random) {
    const { up } = pick(random, conversations);
    const index = below(random, up.length);
    const world = makeWorld();
    const checkErrors = expectOnlyProtocolErrors(world);
    const { link, deliver } = openLink();
    const packets = up.map(({ packet }) => packet);
    void world.accept(link);
    up.slice(0, index + 3).forEach(({ packet, tick }, at) => {
      while (world.tick < tick) world.step();
      deliver(at === index ? spoil(random, packet, packets) : packet);
    });
    world.step();
    checkErrors();
    return world.peers.length === 0;
  },

  recordings(random) {
    const bytes = random() < 0.2 ? mutate(random, file, [file]) : spoilRecord(random);
    try {
      const recording = new Recording(bytes);
      const replica = new Replica({ ...recording.schema, clock: stillClock });
      const checkErrors = expectOnlyProtocolErrors(replica);
      new Playback(recording, replica).seek(random());
      checkErrors();
      return recording.problem !== undefined;
    } catch (error) {
      if (error instanceof RecordingError) return true;
      throw error;
    }
  },
};

/** Changes one record and gives it a right checksum, so that the change gets past that. */
function spoilRecord(random: Random) {
  const source = Buffer.from(file);
  const records: Uint8Array[] = [];
  for (let at = 16; at < file.length; at += 8 + source.readUInt32LE(at))
    records.push(source.subarray(at + 8, at + 8 + source.readUInt32LE(at)));
  const index = random() < 0.5 ? 0 : below(random, records.length);
  records[index] = index === 0 ? mutateJson(random, records[0]) : mutate(random, records[index], records);
  const framed = records.flatMap((record) => {
    const checksum = record.reduce((hash, byte) => Math.imul(hash ^ byte, 0x0100_0193), 0x811c_9dc5);
    return [new Uint8Array(Uint32Array.of(record.length, checksum).buffer), record];
  });
  return Buffer.concat([source.subarray(0, 16), ...framed]);
}

/** Runs cases from one seed each, so that a failure names the one to run again. */
export function fuzz(name: string, firstSeed: number, count: number) {
  let refused = 0;
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    try {
      refused += Number(targets[name](seededRandom(seed)));
      assert.deepEqual(
        [Object.keys(Object.prototype), Object.keys(Array.prototype), Object.keys(Entity.prototype)],
        [[], [], []],
      );
    } catch (cause) {
      throw new Error(`Fuzzing ${name} failed at seed ${seed}: ${String(cause)}`, { cause });
    }
  }
  return refused;
}
