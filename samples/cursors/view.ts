import type { Replica } from "tickwire";
import type { Cursor, Puck } from "./entities.js";

const NAMES = ["Otter", "Heron", "Fox", "Newt", "Lynx", "Wren", "Hare", "Moth"];
/** Turning by this angle keeps each peer's hue far from those before it. */
const GOLDEN_ANGLE = 137.5;

/** An element that follows the entity's position and owner, and removes itself when the entity despawns. */
export function show(replica: Replica, entity: Cursor | Puck, className: string): HTMLElement {
  const element = Object.assign(document.createElement("div"), { className });
  const label = element.appendChild(document.createElement("span"));

  replica.watchOwner(entity).subscribe((ownerId) => {
    const isMine = ownerId === replica.peerId;
    element.dataset.owner = ownerId === undefined ? "nobody" : isMine ? "me" : "other";
    element.style.setProperty("--hue", String((ownerId ?? 0) * GOLDEN_ANGLE));
    label.textContent = ownerId === undefined ? "Drag me" : isMine ? "You" : NAMES[ownerId % NAMES.length];
  });

  replica.watch(entity, "position").subscribe({
    next({ x, y }) {
      element.style.left = `${x * 100}%`;
      element.style.top = `${y * 100}%`;
    },
    complete: () => element.remove(),
  });
  return element;
}
