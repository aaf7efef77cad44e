import { Entity, Networked, Rpc, Synchronized, t } from "tickwire";

@Synchronized
export class Player extends Entity {
  @Networked(t.string()) name = "";
  /** The process that holds its world. */
  @Networked(t.uint32()) pid = 0;
  @Networked(t.uint32()) age = 0;
  @Networked(t.uint32()) score = 0;

  fixedUpdate() {
    this.age++;
  }

  @Rpc({ returns: t.uint32() })
  async scorePoint() {
    return ++this.score;
  }
}

export const SEATS = 2;
