const KEPT_INSIDE = (
  "keypress beforeinput input click dblclick auxclick contextmenu wheel touchstart touchmove touchend " +
  "dragover drop copy cut paste selectstart"
).split(" ");
const PRESSES = [
  ["keydown", "keyup"],
  ["pointerdown", "pointerup"],
  ["mousedown", "mouseup"],
];

/** Keeps what is typed and clicked in the inspector from the game, and the game's keys with the game. */
export function shieldInput(root: ShadowRoot, view: Window, signal: AbortSignal): void {
  for (const type of KEPT_INSIDE) root.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
  for (const [down, up] of PRESSES) keepPresses(root, view, signal, down, up);
  returnFocus(root, view, signal);
}

/** A release goes where its press went. Otherwise a key that was held while clicking here would stick. */
function keepPresses(root: ShadowRoot, view: Window, signal: AbortSignal, down: string, up: string): void {
  const pressedHere = new Set<string | number>();
  const idOf = (event: Event) => (event as KeyboardEvent).code ?? (event as MouseEvent).button;
  const isFresh = (event: Event) => !(event as KeyboardEvent).repeat;
  view.addEventListener(down, (event) => isFresh(event) && pressedHere.delete(idOf(event)), { capture: true, signal });
  root.addEventListener(down, (event) => {
    if (isFresh(event)) pressedHere.add(idOf(event));
    event.stopPropagation();
  });
  root.addEventListener(up, (event) => pressedHere.delete(idOf(event)) && event.stopPropagation());
}

/** The inspector holds the focus only while it needs the keys. */
function returnFocus(root: ShadowRoot, view: Window, signal: AbortSignal): void {
  let former: HTMLElement | null = null;
  let isPointing = false;
  const giveBack = () => {
    if (!root.activeElement) return;
    (root.activeElement as HTMLElement).blur();
    former?.focus({ preventScroll: true });
  };
  const targetOf = (event: Event) => event.target as Element;

  // Within the shadow root, the focus moves without the host hearing of it.
  (root.host as HTMLElement).addEventListener("focusin", (event) => (former = event.relatedTarget as HTMLElement));
  root.addEventListener("mousedown", (event) => {
    isPointing = true;
    if (targetOf(event).closest("input, select")) return;
    giveBack();
    if (!targetOf(event).closest(".selectable")) event.preventDefault();
  });
  root.addEventListener("keydown", (event) => {
    isPointing = false;
    if ((event as KeyboardEvent).key === "Escape") giveBack();
  });
  root.addEventListener("change", (event) => isPointing && targetOf(event).matches("select") && giveBack());
  // A game that cancels its own clicks would leave the focus here.
  view.addEventListener("pointerdown", (event) => event.composedPath().includes(root.host) || giveBack(), {
    capture: true,
    signal,
  });
}
