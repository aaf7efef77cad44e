import { BehaviorSubject, Subject } from "rxjs";
import type { Entity } from "../state/entity.js";
import type { DespawnReason } from "../state/events.js";
import { IdMap } from "../state/id-map.js";
import { isKeyedId } from "../state/ids.js";
import { NO_SCENE } from "../state/scene.js";
import type { ReplicaCore } from "./core.js";

/** What the world has said of its scene. A SceneLoader acts on it. */
export class SceneState {
  /** That of `scenes`, whose getter is too slow to call for each object of a level. */
  sequence = 0;
  readonly scenes = new BehaviorSubject(NO_SCENE);
  /** The ids of the scene's objects that are known to be destroyed. */
  readonly destroyed = new IdMap<true>();
  readonly destructions = new Subject<number>();
  /** Whether all that this client could see of the scene has arrived. */
  readonly isSent = new BehaviorSubject(true);
  /** For a master client that may change scenes: each peer's id, then its load state. */
  readonly progress = new BehaviorSubject<readonly number[] | undefined>(undefined);

  constructor({ catalog, notices, conclusions }: ReplicaCore) {
    const { scene, destroyed, progress, sceneSent } = catalog.messages;
    notices.on(scene, (next) => next.sequence > this.sequence && this.begin(next));
    notices.on(destroyed, (ids) => ids.forEach((id) => this.markDestroyed(id)));
    notices.on(progress, (states) => this.progress.next(states));
    conclusions.on(sceneSent, (sequence) => sequence === this.sequence && this.isSent.next(true));
  }

  onDeparted({ net: { id } }: Entity, reason: DespawnReason): void {
    if (reason === "despawned" && isKeyedId(id)) this.markDestroyed(id);
  }

  clear(): void {
    this.progress.next(undefined);
    if (this.sequence > 0) this.begin(NO_SCENE);
  }

  private begin(scene: typeof NO_SCENE): void {
    this.destroyed.clear();
    this.isSent.next(scene.sequence === 0);
    this.sequence = scene.sequence;
    this.scenes.next(scene);
  }

  private markDestroyed(id: number): void {
    if (!this.destroyed.add(id, true)) this.destructions.next(id);
  }
}
