import { Barrel } from "./barrel.js";
import { Bot } from "./bot.js";
import { Contestant } from "./contestant.js";
import { Level } from "./level.js";
import { AmmoBox, Medkit } from "./pickups.js";
import { Player } from "./player.js";
import { Bullets, PlasmaBolt, Rocket } from "./projectiles.js";
import { Round } from "./round.js";

export const schema = {
  types: { AmmoBox, Barrel, Bot, Bullets, Contestant, Level, Medkit, PlasmaBolt, Player, Rocket, Round },
};

/** How far from their fighter a client is sent things. The view's corners lie within it. */
export const INTEREST_RADIUS = 720;
