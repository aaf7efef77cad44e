import type { Contestant } from "../game/contestant.js";

export function element<E extends HTMLElement>(id: string): E {
  const found = document.getElementById(id);
  if (!found) throw new Error(`index.html has no element with the id "${id}"`);
  return found as E;
}

/** Strings become text nodes, so a player's name is never read as markup. */
export function create(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const created = Object.assign(document.createElement(tag), { className });
  created.append(...children);
  return created;
}

export function nameTag({ name, hue }: Contestant): HTMLElement {
  const tag = create("span", "name", name);
  tag.style.setProperty("--hue", String(hue));
  return tag;
}
