import { filter, interval, map, share, shareReplay } from "rxjs";
import { Replica, SceneLoader, Timeline, webSocketLink } from "tickwire";
import { mountInspector } from "tickwire/inspector";
import { Stats } from "tickwire/stats";
import { Controls } from "./controls.js";
import { delayedLink } from "./delayed-link.js";
import { MAPS } from "./game/maps.js";
import { Player } from "./game/player.js";
import { sceneObjectsOf } from "./game/scene-objects.js";
import { schema } from "./game/schema.js";
import { showBanner } from "./hud/banner.js";
import { element } from "./hud/dom.js";
import { showKillFeed } from "./hud/kill-feed.js";
import { addedLatency, showNetwork } from "./hud/network.js";
import { showRound } from "./hud/round.js";
import { showScores } from "./hud/scores.js";
import { showVitals } from "./hud/vitals.js";
import { chooseWeapon } from "./hud/weapon-bar.js";
import { showWeaponCosts } from "./hud/weapon-costs.js";
import { Stage } from "./view/stage.js";

const replica = new Replica(schema);
const timeline = new Timeline(replica);
const stage = new Stage(element("stage"), element("minimap"), timeline);

const loader = new SceneLoader(replica, ({ index }, { register }) => {
  stage.load(MAPS[index]);
  for (const [key, instance] of sceneObjectsOf(MAPS[index])) void register(key, instance);
});

/** This client's fighter. Each round brings a new one. */
const me$ = replica.of(Player).spawned$.pipe(
  filter(({ net }) => net.hasInputAuthority),
  shareReplay(1),
);

const stats = new Stats(replica);
const sample$ = interval(1000).pipe(
  map(() => stats.take()),
  share(),
);

const controls = new Controls(element("stage"), timeline, stage.camera, me$, chooseWeapon());
showVitals(replica, me$);
showScores(replica);
showKillFeed(replica);
showRound(replica);
showBanner(replica, loader, me$);
showNetwork(timeline, sample$);
showWeaponCosts(replica, sample$);

requestAnimationFrame(function frame(now) {
  timeline.advance();
  stage.draw(now / 1000);
  controls.aim();
  requestAnimationFrame(frame);
});

let inspector: { close(): void } | undefined;
addEventListener("keydown", ({ code, repeat }) => {
  if (code !== "KeyI" || repeat) return;
  inspector?.close();
  inspector = inspector ? undefined : mountInspector(replica, { timeline });
});

addEventListener("pagehide", () => replica.close());
await replica.connect(() => delayedLink(webSocketLink(`ws://${location.host}`), addedLatency), {
  auth: new URLSearchParams(location.search).get("name"),
});
