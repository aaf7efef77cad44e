import { Entity, Networked, ownerAuthority, Synchronized, t } from "tickwire";

/** A place on the table, from 0 to 1 each way, so that windows of any size agree. */
const place = t.vec2(t.float(0, 1, 0.0005));

/** Each client spawns and moves its own. It despawns when that client leaves. */
@Synchronized({ authority: ownerAuthority })
export class Cursor extends Entity {
  @Networked(place) position = { x: 0.5, y: 0.85 };
}

/** Whoever holds it owns it, and so is the one who writes its position. */
@Synchronized({ authority: ownerAuthority, takeover: "released", onOwnerLeft: "orphan" })
export class Puck extends Entity {
  @Networked(place) position = { x: 0.5, y: 0.5 };
}

export const types = { Cursor, Puck };
