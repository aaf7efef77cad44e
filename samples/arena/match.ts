import { filter } from "rxjs";
import type { Peer, World } from "tickwire";
import { Bot } from "./game/bot.js";
import { Contestant } from "./game/contestant.js";
import { MAPS } from "./game/maps.js";
import { Player } from "./game/player.js";
import { Round } from "./game/round.js";
import { sceneObjectsOf } from "./game/scene-objects.js";
import { INTEREST_RADIUS } from "./game/schema.js";
import type { Guest } from "./guest.js";

const BOT_NAMES = ["Vex", "Juno", "Rook", "Nyx", "Bolt", "Echo", "Mako", "Iris", "Flint", "Wren", "Onyx", "Pike"];
/** Steps of the golden angle keep any number of hues far apart. */
const HUE_STEP = 137;

export interface MatchOptions {
  readonly bots: number;
  readonly roundSeconds: number;
}

/** Runs round after round in a world, each as a scene on the next map. */
export class Match {
  private readonly bots: Contestant[];
  private round: Round;
  private enrolled = 0;

  constructor(
    private readonly world: World<Guest>,
    private readonly options: MatchOptions,
  ) {
    this.bots = Array.from({ length: options.bots }, (_, i) => this.enrol(BOT_NAMES[i % BOT_NAMES.length]));
    world.peerJoined$.subscribe((peer) => this.enrol(peer.data.name, peer));
    // Nobody is shot at while their map is still loading.
    world.scenes.loaded$.pipe(filter(({ error }) => !error)).subscribe(({ peerId }) => this.sendIn(peerId));
    world.of(Round).updated$.subscribe(({ changes }) => {
      if (changes.phase === "over") this.round = this.nextRound();
    });
    this.round = this.nextRound();
  }

  private enrol(name: string, owner?: Peer): Contestant {
    return this.world.spawn(Contestant, { name, hue: (this.enrolled++ * HUE_STEP) % 360 }, { owner });
  }

  private nextRound(): Round {
    const { world } = this;
    const { index } = world.scenes.change(world.scenes.current.sequence % MAPS.length);
    for (const [key, instance] of sceneObjectsOf(MAPS[index])) world.scenes.register(key, instance);
    for (const contestant of this.bots) world.spawn(Bot, { contestant }).enter();
    const round = world.spawn(Round);
    round.begin(this.options.roundSeconds);
    return round;
  }

  private sendIn(peerId: number): void {
    const { world } = this;
    const peer = world.peers.find(({ id }) => id === peerId);
    if (!peer || this.round.phase !== "fight") return;
    const contestant = [...world.of(Contestant)].find(({ net }) => net.ownerId === peerId);
    const player = world.spawn(Player, { contestant }, { owner: peer });
    player.enter();
    peer.follow(player, INTEREST_RADIUS);
  }
}
