import { World } from "tickwire";
import { serve } from "tickwire/node";
import { servePage } from "../serve-page.js";
import { Cursor, Puck, types } from "./entities.js";

// The clients do all the moving. The world only says what they may do: bring one cursor, and leave the puck there.
const world = new World({
  types,
  limits: { maxEntities: 1 },
  validate: ({ action, entity }) => action === "write" || entity instanceof Cursor,
});
world.spawn(Puck);

await serve(world, { server: await servePage(new URL("client.ts", import.meta.url)) });
world.start();
