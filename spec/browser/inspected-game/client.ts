// A world and a player in one page, where a test reaches both as `game`.
import { Replica, Timeline, World } from "tickwire";
import { type Inspector, mountInspector } from "tickwire/inspector";
import { Recorder, Recording } from "tickwire/recording";
import { Rock, Ship, Sign, types } from "./entities.js";

const violations: string[] = [];
addEventListener("securitypolicyviolation", ({ effectiveDirective, sample }) =>
  violations.push(`${effectiveDirective} ${sample}`),
);

const heard: string[] = [];
for (const type of ["keydown", "keyup"] as const) addEventListener(type, ({ key }) => heard.push(`${type} ${key}`));
for (const type of ["pointerdown", "pointerup", "click", "wheel"]) addEventListener(type, () => heard.push(type));

const world = new World({ types });
const replica = new Replica({ types });
const timeline = new Timeline(replica);
world.start();
await replica.connect(world.localLink());

const [owner] = world.peers;
owner.join("team", "red");
const mine = world.spawn(Ship, { name: "Kestrel", ammo: 12, orders: "attack" }, { owner });
const theirs = world.spawn(Ship, {
  name: "Magpie",
  health: 15,
  team: "blue",
  ammo: 77,
  orders: "ambush",
  target: mine,
});

let inspector: Inspector | undefined;

const game = {
  world,
  replica,
  mine,
  theirs,
  heard,
  violations,
  mountInspector,
  Recorder,
  Recording,
  inspectReplica: () => void (inspector = mountInspector(replica, { timeline })),
  inspectWorld: () => void (inspector = mountInspector(world, { container: document.querySelector("aside")! })),
  closeInspector: () => inspector!.close(),
  addSign: () => void world.spawn(Sign),
  addRocks(count: number, speed = 0) {
    for (let mass = 0; mass < count; mass++) world.spawn(Rock, { mass, speed, spin: mass });
  },
};
Object.assign(globalThis, { game });

export type Game = typeof game;
