import { setTimeout as sleep } from "node:timers/promises";
import { filter, firstValueFrom, switchMap } from "rxjs";
import { Replica, SceneLoader } from "tickwire";
import { Crate, Scoreboard } from "./entities.js";
import { buildLevel, schema } from "./levels.js";

/** A player who says what they see. */
export class Client {
  readonly replica = new Replica(schema);
  private readonly loader: SceneLoader<{ level: string }>;

  constructor(
    private readonly name: string,
    loadMilliseconds: number,
  ) {
    const { replica } = this;
    this.loader = new SceneLoader(replica, async ({ data }, { signal, register }) => {
      this.say(`loads the ${data.level}`);
      await sleep(loadMilliseconds, undefined, { signal });
      for (const crate of buildLevel(data.level)) {
        void register(crate.label, crate).then(({ outcome }) => {
          if (outcome === "destroyed") this.say(`learns that the ${crate.label} crate is gone`);
        });
      }
    });
    replica.of(Crate).spawned$.subscribe(({ label, health }) => this.say(`sees the ${label} crate, health ${health}`));
    replica.of(Crate).despawned$.subscribe(({ entity, reason }) => {
      if (reason === "despawned") this.say(`sees the ${entity.label} crate break`);
      if (reason === "scene") this.say(`leaves the ${entity.label} crate behind`);
    });
    const points$ = replica.of(Scoreboard).spawned$.pipe(switchMap((board) => replica.watch(board, "points")));
    points$.subscribe((points) => this.say(`reads a score of ${points}`));
  }

  /** Resolves once this client has loaded the scene with this sequence number, and has its crates. */
  async whenReady(sequence: number): Promise<void> {
    await firstValueFrom(this.replica.scene$.pipe(filter((scene) => scene.sequence === sequence)));
    await firstValueFrom(this.loader.status$.pipe(filter((status) => status === "ready")));
  }

  async hit(label: string, times: number): Promise<void> {
    const crate = [...this.replica.of(Crate)].find((it) => it.label === label);
    if (!crate) throw new Error(`${this.name} sees no ${label} crate`);
    this.say(`hits the ${label} crate ${times === 1 ? "once" : `${times} times`}`);
    for (let i = 0; i < times; i++) await crate.hit();
  }

  private say(text: string): void {
    console.log(`${this.name.padEnd(5)} | ${text}`);
  }
}
