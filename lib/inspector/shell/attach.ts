import { makeOverlay } from "./overlay.js";
import { shieldInput } from "./shield.js";
import { STYLES } from "./styles.js";

/** Puts the panel on the page, in a shadow root that keeps CSS apart both ways. Returns a way to undo it. */
export function attach(panel: HTMLElement, header: HTMLElement, container: Element | undefined): () => void {
  // A sheet belongs to one document, and a container may be in a frame or another window.
  const page = container?.ownerDocument ?? document;
  const view = page.defaultView ?? window;
  const host = page.createElement("tickwire-inspector");
  const root = host.attachShadow({ mode: "open" });
  // A <style> element would need unsafe-inline.
  const sheet = new view.CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
  root.append(panel);
  (container ?? page.body ?? page.documentElement).append(host);

  const listeners = new view.AbortController();
  shieldInput(root, view, listeners.signal);
  if (!container) makeOverlay(panel, header);
  return () => {
    listeners.abort();
    host.remove();
  };
}
