import { defineEvent, Entity, Input, Networked, ownerAuthority, Rpc, Synced, Synchronized, t } from "tickwire";
import { Recorder } from "tickwire/recording";
import { seededRandom, TestWorld } from "tickwire/testing";
import { dump } from "./random-data.js";

@Synchronized
export class Hero extends Entity {
  @Synced(0) name = "";
  @Networked(t.vec2(t.float(0, 100, 0.01))) position = { x: 0, y: 0 };
  @Networked(t.quat(10)) rotation = { x: 0, y: 0, z: 0, w: 1 };
  @Networked(t.angle(8)) yaw = 0;
  @Networked(t.float32()) heat = 0;
  @Networked(t.int64()) score = 0n;
  @Networked(t.array(t.struct({ kind: t.enum(["gem", "key"]), count: t.uint8() }), 8)) bag: any[] = [];
  @Networked(t.map(t.string(), t.optional(t.int32()))) stats = new Map();
  @Networked(t.set(t.uint8())) seen = new Set<number>();
  @Networked(t.bytes()) tiles = new Uint8Array(8);
  @Networked(t.ref(() => Hero)) rival: Entity | undefined = undefined;
  @Networked(t.uint16(), { to: "owner" }) gold = 0;
  @Networked(t.bool()) get isRich() {
    return this.gold > 100;
  }
  @Input(t.struct({ jump: t.press() })) input = { jump: false };
  @Rpc({ args: [t.string()], to: "observers" }) say(_text: string) {}
  @Rpc({ args: [t.float32(), t.array(t.string())], returns: t.bool() }) async trade(_price: number, _goods: string[]) {
    return true;
  }
}

@Synchronized({ authority: ownerAuthority, takeover: "anyone" })
export class Kite extends Entity {
  @Synced(0) height = 0;
  @Networked(t.array(t.array(t.string()))) tails: string[][] = [];
}

export const Cheer = defineEvent(t.uint16());
export const schema = { types: { Hero, Kite }, events: { Cheer }, sceneData: t.string() };

const FIELDS = [
  "name",
  "position",
  "rotation",
  "yaw",
  "heat",
  "score",
  "bag",
  "stats",
  "seen",
  "tiles",
  "rival",
  "gold",
  "isRich",
  "height",
  "tails",
];

export function stateOf(replica) {
  const entities = [...replica.of(Entity)].sort((a, b) => a.net.id - b.net.id);
  return [
    dump(replica.scene),
    ...entities.map((entity) => dump([entity.net.id, entity.net.ownerId, ...FIELDS.map((name) => entity[name])])),
  ];
}

/** One seeded tick of a game that uses every kind of type and block. The golden files depend on it. */
export function playTick(world, random: () => number) {
  const tick = world.tick + 1;
  const below = (count) => Math.floor(random() * count);
  if (tick % 120 === 0) world.scenes.change(tick / 120, `map ${tick}`);
  if (world.of(Hero).size < 9)
    world.spawn(Hero, { name: `Héro ${tick}` }, { owner: tick % 3 === 1 ? world.peers[0] : undefined });
  const heroes: Hero[] = [...world.of(Hero)];
  for (const hero of heroes) {
    hero.position.x = (hero.position.x + random()) % 100;
    hero.yaw += random() / 8;
  }
  const hero = heroes[below(heroes.length)];
  const edits = [
    () => hero.bag.push({ kind: below(2) ? "gem" : "key", count: below(200) }) > 7 && hero.bag.shift(),
    () => hero.bag.length > 0 && (hero.bag.reverse()[0].count = below(200)),
    () => hero.stats.set(`s${below(4)}`, below(3) ? below(1e6) - 1000 : null),
    () => hero.seen.add(below(10)).delete(below(10)),
    () =>
      Object.assign(hero, { heat: random(), score: BigInt(below(1e15)), rotation: { x: 0.6, y: 0, z: -0.8, w: 0 } }),
    () => (hero.tiles[below(8)] = below(256)),
    () => (hero.rival = heroes[below(heroes.length)]),
    () => (hero.gold = below(200)),
    () => hero.net.transferOwnership(below(2) ? 0 : (world.peers[0]?.id ?? 0)),
    () => hero.say("hi"),
    () => tick > 100 && hero.net.despawn(),
  ];
  edits[below(edits.length)]();
  if (tick % 50 === 0) world.emit(Cheer, tick);
}

/** Records ten seconds of it, and what the replica held at each tick. */
export async function recordMatch(startTick: number) {
  const game = new TestWorld(schema);
  const random = seededRandom(8);
  const states = new Map<number, string[]>();
  let recorder!: Recorder;
  game.world.peerJoined$.subscribe(() => playTick(game.world, random));
  const { replica } = await game.join({ setUp: (joining) => startTick === 0 && (recorder = new Recorder(joining)) });
  for (;;) {
    if (replica.tick === startTick) recorder = new Recorder(replica);
    states.set(replica.tick, stateOf(replica));
    if (replica.tick === 300) return { file: recorder.stop(), states };
    playTick(game.world, random);
    game.step();
  }
}
