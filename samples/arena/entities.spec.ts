import { Isolated } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { Barrel } from "./game/barrel.js";
import { Bot } from "./game/bot.js";
import { Contestant } from "./game/contestant.js";
import { MAX_AMMO, RELOAD_SECONDS, RESPAWN_SECONDS, SPEED } from "./game/fighter.js";
import { Level } from "./game/level.js";
import { MAPS } from "./game/maps.js";
import { AmmoBox, Medkit, RESTOCK_SECONDS } from "./game/pickups.js";
import { Player } from "./game/player.js";
import { PODIUM_SECONDS, Round } from "./game/round.js";
import { schema } from "./game/schema.js";
import { wallsOf } from "./game/tiles.js";
import { WEAPON_NAMES } from "./game/weapon-names.js";
import { WEAPONS } from "./game/weapons.js";

const SECOND = 30;
const WALL = { min: { x: 600, y: 0 }, max: { x: 620, y: 1000 } };
const NEAR_PAD = { x: 520, y: 500 };
const FAR_PAD = { x: 100, y: 500 };

/** A player at 500, 500 who faces right, and a way to put others around. */
function range({ hasWall = false } = {}) {
  const arena = new Isolated(Player, { position: { x: 500, y: 500 } }, schema);
  const { world, entity: player } = arena;
  world.spawn(Level, { walls: hasWall ? [WALL] : [], spawnPads: [NEAR_PAD, FAR_PAD] });
  player.contestant = world.spawn(Contestant);
  const dummyAt = (x: number, y: number) =>
    world.spawn(Player, { position: { x, y }, contestant: world.spawn(Contestant) });
  const shoot = (weapon: Player["weapon"]) => {
    arena.input("input", { weapon, trigger: true });
    arena.input("input", { trigger: false });
    arena.step(SECOND);
  };
  return { arena, world, player, dummyAt, shoot };
}

describe("moving", () => {
  test("a diagonal is no faster than a straight line", () => {
    const { arena, player } = range();
    arena.input("input", { move: { x: 1, y: 1 } });
    arena.step(SECOND);
    expect(Math.hypot(player.velocity.x, player.velocity.y)).toBeCloseTo(SPEED, -1);
  });

  test("a fighter slides along a wall, even in a dash", () => {
    const { arena, player } = range({ hasWall: true });
    arena.input("input", { move: { x: 1, y: 1 }, dash: true });
    arena.step(SECOND);
    expect(player.position.x).toBeCloseTo(WALL.min.x - player.radius);
    expect(player.position.y).toBeGreaterThan(700);
  });

  test("a dash must cool down before the next", () => {
    const { arena, player } = range();
    arena.input("input", { dash: true });
    arena.step(SECOND / 2);
    const { x } = player.position;
    arena.input("input", { dash: true });
    arena.step(SECOND / 2);
    expect(x).toBeGreaterThan(600);
    expect(player.position.x).toBe(x);
  });
});

describe("shooting", () => {
  test.each(WEAPON_NAMES)("a shot of %s costs ammo, and hurts the target but not the shooter", (weapon) => {
    const { player, dummyAt, shoot } = range();
    const target = dummyAt(580, 500);
    shoot(weapon);
    expect(target.health).toBeLessThan(100);
    expect(player).toMatchObject({ health: 100, ammo: MAX_AMMO - WEAPONS[weapon].ammoCost });
  });

  test.each(WEAPON_NAMES)("a wall stops a shot of %s", (weapon) => {
    const { dummyAt, shoot } = range({ hasWall: true });
    const target = dummyAt(760, 500);
    shoot(weapon);
    expect(target.health).toBe(100);
  });

  test("a rocket steers into a target that plasma misses", () => {
    const { dummyAt, shoot } = range();
    const target = dummyAt(850, 570);
    shoot("plasma");
    expect(target.health).toBe(100);
    shoot("rockets");
    expect(target.health).toBeLessThan(100);
  });

  test("an empty weapon reloads by itself", () => {
    const { arena, player } = range();
    player.ammo = 1;
    arena.input("input", { weapon: "chaingun", trigger: true });
    arena.step(2);
    expect(player).toMatchObject({ ammo: 0, isReloading: true });
    arena.input("input", { trigger: false });
    arena.step(RELOAD_SECONDS * SECOND);
    expect(player).toMatchObject({ ammo: MAX_AMMO, isReloading: false });
  });

  test("barrels set each other off, and the shooter gets the kill", () => {
    const { arena, world, player, dummyAt, shoot } = range();
    for (const x of [700, 760]) world.spawn(Barrel, { position: { x, y: 500 } });
    const victim = Object.assign(dummyAt(840, 500), { health: 10 });
    shoot("railgun");
    expect(world.of(Barrel).size).toBe(0);
    expect(player.contestant).toMatchObject({ kills: 1, roundKills: 1 });
    expect(arena.sentCalls).toEqual([
      { entity: player.contestant, method: "announceKill", args: [victim.contestant, "barrel"] },
    ]);
  });
});

test("a dead fighter lies still, then comes back whole, away from its enemy", () => {
  const { arena, player, dummyAt } = range();
  player.damage(500, { shooter: dummyAt(560, 500), cause: "plasma" });
  arena.input("input", { move: { x: 1, y: 0 }, trigger: true });
  arena.step(RESPAWN_SECONDS * SECOND - 1);
  expect(player).toMatchObject({ health: 0, ammo: MAX_AMMO, position: { x: 500, y: 500 } });
  arena.step();
  expect(player).toMatchObject({ health: 100, position: FAR_PAD });
});

describe("pickups", () => {
  test("a medkit waits for a wound, and restocks later", () => {
    const { arena, world, player } = range();
    const medkit = world.spawn(Medkit, { position: { x: 510, y: 500 } });
    arena.step();
    expect(medkit.isStocked).toBe(true);
    player.health = 10;
    arena.step(SECOND);
    expect([player.health, medkit.isStocked]).toEqual([60, false]);
    arena.step(RESTOCK_SECONDS * SECOND);
    expect(player.health).toBe(100);
  });

  test("an ammo box cuts a reload short", () => {
    const { arena, world, player } = range();
    player.ammo = 0;
    arena.step();
    world.spawn(AmmoBox, { position: { x: 510, y: 500 } });
    arena.step();
    expect(player).toMatchObject({ ammo: MAX_AMMO, isReloading: false });
  });
});

describe("a bot", () => {
  test("hunts down an enemy on a real map", () => {
    const { arena, world, player } = range();
    const contestant = world.spawn(Contestant);
    Level.in(player.net.world!).walls = wallsOf(MAPS[0]);
    world.spawn(Bot, { position: { x: 1310, y: 900 }, contestant });
    arena.step(30 * SECOND);
    expect(contestant.kills).toBeGreaterThan(0);
  });

  test("holds its fire while a wall is in the way", () => {
    const { arena, world } = range({ hasWall: true });
    const bot = world.spawn(Bot, { position: { x: 700, y: 500 } });
    arena.step(SECOND);
    expect(bot.ammo).toBe(MAX_AMMO);
  });
});

describe("a round", () => {
  function play(...roundKills: number[]) {
    const arena = new Isolated(Round, {}, schema);
    const contestants = roundKills.map(() => arena.world.spawn(Contestant, { roundKills: 9 }));
    arena.entity.begin(2);
    contestants.forEach((contestant, i) => (contestant.roundKills += roundKills[i]));
    arena.step(2 * SECOND);
    return { arena, round: arena.entity, contestants };
  }

  test("goes to whoever killed most in it, and is over after the podium", () => {
    const { arena, round, contestants } = play(1, 3);
    expect(round.phase).toBe("podium");
    expect(round.winner).toBe(contestants[1]);
    expect(contestants[1]).toMatchObject({ wins: 1, roundKills: 3 });
    arena.step(PODIUM_SECONDS * SECOND);
    expect(round.phase).toBe("over");
  });

  test("has no winner in a tie", () => {
    expect(play(2, 2).round).toMatchObject({ phase: "podium", winner: undefined });
  });
});
