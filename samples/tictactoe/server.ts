import { World } from "tickwire";
import { serve } from "tickwire/node";
import { servePage } from "../serve-page.js";
import { Board, NONE, O, Player, types, X } from "./entities.js";

const world = new World({ types });
const board = world.spawn(Board);

world.peerJoined$.subscribe((peer) => world.spawn(Player, {}, { owner: peer }));
world.of(Player).despawned$.subscribe(({ entity }) => entity.mark !== NONE && board.reset());
world.of(Player).all$.subscribe(fillSeats);

await serve(world, { server: await servePage(new URL("client.tsx", import.meta.url)) });
world.start();

/** A free seat goes to whoever has watched longest, and a new pair starts from nothing. */
function fillSeats(players: readonly Player[]): void {
  const [x, o] = [X, O].map((mark) => {
    const player = players.find((it) => it.mark === mark) ?? players.find((it) => it.mark === NONE);
    return player && Object.assign(player, { mark, board });
  });
  if (o && x?.opponent === o) return;
  if (x) Object.assign(x, { opponent: o, wins: 0, wantsRematch: false });
  if (o) Object.assign(o, { opponent: x, wins: 0, wantsRematch: false });
}
