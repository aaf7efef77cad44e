// ROUND_SECONDS sets the length of a round, BOTS the number of bots, and PORT the port.
import { World } from "tickwire";
import { serve } from "tickwire/node";
import { servePage } from "../serve-page.js";
import { schema } from "./game/schema.js";
import { admitGuest } from "./guest.js";
import { Match } from "./match.js";

function setting(name: string, fallback: number, min: number, max: number): number {
  const value = Number(process.env[name] || fallback);
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new RangeError(`${name} must be a whole number from ${min} to ${max}, not ${process.env[name]}`);
}

// A closing tab's goodbye can be lost in the latency slider's delay, so its fighter should not wait long.
const world = new World({ ...schema, authenticate: admitGuest, grace: 3 });
new Match(world, { bots: setting("BOTS", 9, 0, 50), roundSeconds: setting("ROUND_SECONDS", 90, 1, 3600) });

await serve(world, { server: await servePage(new URL("client.ts", import.meta.url)) });
world.start();
