import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { defineEvent, Entity, Replica, Networked, SceneLoader, Synchronized, t, Timeline } from "tickwire";
import { Playback, Recorder, Recording } from "tickwire/recording";
import { record, seededRandom, TestWorld, VirtualClock } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { stepsOf } from "./support/action.js";
import { withClient } from "./support/setup.js";
import { Cheer, Hero, recordMatch, schema, stateOf } from "./support/match.js";

function playerOf(file: Uint8Array, given?) {
  const recording = new Recording(file);
  const clock = new VirtualClock();
  const replica = new Replica({ ...(given ?? recording.schema), clock });
  const errors = record(replica.errors$);
  return { recording, clock, replica, errors, playback: new Playback(recording, replica) };
}

describe.for([0, 40])("a recording that starts at tick %i", async (startTick) => {
  const { file, states } = await recordMatch(startTick);

  test("plays every tick as it was, with its events", () => {
    const { playback, clock, replica, errors } = playerOf(file, schema);
    const cheers = record(replica.on(Cheer));
    playback.play();
    while (playback.isPlaying) {
      expect(stateOf(replica)).toEqual(states.get(replica.tick));
      clock.advance(17);
    }
    expect([replica.tick, cheers.values.at(-1), errors.values]).toEqual([300, 300, []]);
  });

  test.for([
    ["the game's classes", schema],
    ["no classes", undefined],
  ])("seeks anywhere with %s", ([, given]) => {
    const { playback, recording, clock, replica, errors } = playerOf(file, given);
    const random = seededRandom(1);
    for (let i = 0; i < 60; i++) {
      playback.seek(random() * recording.duration);
      expect(stateOf(replica)).toEqual(states.get(replica.tick));
      playback.play();
      clock.advance(random() * 300);
      expect(stateOf(replica)).toEqual(states.get(replica.tick));
    }
    expect(errors.values).toEqual([]);
  });
});

const { file, states } = await recordMatch(0);

test("a playback pauses, changes speed, and keeps instances across a seek", () => {
  const { playback, clock, replica } = playerOf(file, schema);
  const [hero] = replica.of(Hero);
  playback.speed = 4;
  playback.play();
  clock.advance(500);
  playback.pause();
  clock.advance(5000);
  expect(playback.time).toBeCloseTo(2, 1);
  playback.seek(1);
  expect([replica.find(hero.net.id) === hero, hero.net.hasInputAuthority, replica.tick]).toEqual([true, false, 31]);
});

test("a playback waits for a scene's loader", async () => {
  const [clock, recording] = [new VirtualClock(), new Recording(file)];
  const replica = new Replica({ ...schema, clock });
  let finish;
  const loader = new SceneLoader(replica, () => new Promise((resolve) => (finish = resolve)));
  const playback = new Playback(recording, replica);
  playback.seek(8);
  playback.play();
  clock.advance(1000);
  expect([loader.status, playback.time, replica.of(Entity).size]).toEqual(["loading", 8, 0]);
  finish();
  await Promise.resolve();
  clock.advance(500);
  expect([loader.status, stateOf(replica)]).toEqual(["ready", states.get(replica.tick)]);
});

test("a file that is cut short or damaged plays up to its last whole frame, and says so", () => {
  expect(new Recording(file).problem).toBeUndefined();
  const damaged = file.slice();
  damaged[file.length >> 1] ^= 4;
  for (const [bytes, cause] of [
    [file.subarray(0, -1), "cut short"],
    [file.subarray(0, -8), "cut short"],
    [file.subarray(0, 5000), "cut short"],
    [damaged, /damaged|cut short/],
  ] as const) {
    const { recording, playback, replica } = playerOf(bytes);
    playback.seek(Infinity);
    expect(recording.problem).toMatch(cause);
    expect(stateOf(replica)).toEqual(states.get(replica.tick));
  }
});

test.for<[string, Uint8Array, string]>([
  ["empty", new Uint8Array(0), "The file is empty"],
  ["foreign", Buffer.from("PK\x03\x04 and so on"), "not a tickwire recording"],
  ["compressed", gzipSync(file), "unpack it first"],
  ["newer", file.with(12, 2), "format 2, and this tickwire reads format 1"],
  [
    "copied as text",
    Buffer.from(Buffer.from(file).toString("latin1").replaceAll("\r\n", "\n"), "latin1"),
    "as if it were text",
  ],
  ["without a header", file.subarray(0, 40), "no header: the file is cut short"],
])("a file that is %s gets a clear message", ([, bytes, message]) => {
  expect(() => new Recording(bytes)).toThrow(message);
});

test("classes that have changed since are refused, by name", () => {
  @Synchronized
  class Other extends Entity {}
  expect(() => playerOf(file, { ...schema, types: { ...schema.types, Hero: Other } })).toThrow(
    /Hero\.\w+ is .* in the recording, but missing/,
  );
});

test("the sample of format 1 opens, whole", () => {
  const { recording, playback, replica } = playerOf(
    readFileSync(new URL("fixtures/format-1.tickwire", import.meta.url)),
  );
  expect([recording.problem, recording.duration]).toEqual([undefined, 299 / 30]);
  for (const tick of [1, 100, 200, 300]) {
    playback.seek((tick - 1) / 30);
    expect(stateOf(replica)).toEqual(states.get(tick));
  }
});

test("a Timeline draws a playback at once after a seek, and evenly at any speed", async () => {
  @Synchronized
  class Walker extends Entity {
    @Networked(t.float32()) x = 0;
    fixedUpdate() {
      this.x++;
    }
  }
  const { game, world, replica: recorded } = await withClient({ types: { Walker } });
  world.spawn(Walker);
  game.step();
  const recorder = new Recorder(recorded);
  game.step(900);
  const { playback, clock, replica } = playerOf(recorder.stop()!, { types: { Walker } });
  const timeline = new Timeline(replica);
  const [walker] = replica.of(Walker);
  const draw = () => (clock.advance(1000 / 60), timeline.advance(), timeline.render(walker, "x"));
  for (const seconds of [5, 8, 8.2, 2]) {
    playback.seek(seconds);
    expect([draw(), draw()]).toEqual([walker.x, walker.x]);
  }
  playback.play();
  for (const speed of [1, 4, 0.25]) {
    playback.speed = speed;
    const steps = stepsOf(Array.from({ length: 120 }, draw).slice(60));
    for (const step of steps) expect(Math.abs(step / (speed / 2) - 1)).toBeLessThan(0.25);
  }
});

describe("a scene object that is destroyed in a recording", () => {
  @Synchronized
  class Crate extends Entity {}

  async function withCrate() {
    const { game, world, replica: live } = await withClient({ types: { Crate } });
    world.scenes.change(1);
    const { entity } = world.scenes.register("a", new Crate());
    game.step();
    const recorder = new Recorder(live);
    game.step(30);
    entity.net.despawn();
    game.step(30);
    world.scenes.change(2);
    game.step(30);
    const clock = new VirtualClock();
    const replica = new Replica({ types: { Crate }, clock });
    const level: Crate[] = [];
    const loader = new SceneLoader(replica, (_, { register }) => void register("a", (level[0] = new Crate())));
    const destroyed = record(loader.destroyed$);
    const playback = new Playback(new Recording(recorder.stop()), replica);
    const seek = async (seconds) => {
      playback.seek(seconds);
      for (let i = 0; i < 3; i++) clock.advance((await Promise.resolve(), 100));
      return [[...replica.of(Crate)].map((it) => it === level[0]), destroyed.take().length];
    };
    return { replica, playback, seek };
  }

  test("is the level's instance again after each seek back", async () => {
    const { seek } = await withCrate();
    for (let round = 0; round < 2; round++) {
      expect(await seek(0.5)).toEqual([[true], 0]);
      expect(await seek(1.5)).toEqual([[], 1]);
    }
  });

  test("stays away once the playback is closed", async () => {
    const { replica, playback, seek } = await withCrate();
    await seek(99);
    playback.close();
    playback.play();
    expect([await seek(0.5), replica.connection.status, playback.isPlaying]).toEqual([[[], 0], "closed", false]);
  });
});

test("playing from the start repeats the first frame's events, and going back there destroys nothing", async () => {
  @Synchronized
  class Crate extends Entity {}
  const Welcome = defineEvent(t.string());
  const shared = { types: { Crate }, events: { Welcome } };
  const game = new TestWorld(shared);
  game.world.scenes.change(1);
  game.world.peerJoined$.subscribe(() => game.world.emit(Welcome, "hello"));
  let recorder!: Recorder;
  await game.join({ setUp: (live) => (recorder = new Recorder(live)) });
  game.step(5);
  game.world.scenes.register("a", new Crate());
  game.step(30);
  const clock = new VirtualClock();
  const replica = new Replica({ ...shared, clock });
  const loader = new SceneLoader(replica, (_, { register }) => void register("a", new Crate()));
  const [welcomes, destroyed] = [record(replica.on(Welcome)), record(loader.destroyed$)];
  const reasons = record(replica.despawned$, ({ reason }) => reason);
  const playback = new Playback(new Recording(recorder.stop()), replica);
  const wait = async () => {
    for (let i = 0; i < 20; i++) clock.advance((await Promise.resolve(), 100));
  };
  await wait();
  expect(welcomes.values).toEqual([]);
  playback.play();
  await wait();
  playback.seek(0);
  expect([welcomes.values, reasons.values, destroyed.values]).toEqual([["hello"], ["hidden"], []]);
});
