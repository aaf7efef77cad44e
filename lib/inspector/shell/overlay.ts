import { button } from "../widgets/dom.js";

/** Floats the panel over the page, where its header drags it and a button folds it. */
export function makeOverlay(panel: HTMLElement, header: HTMLElement): void {
  panel.classList.add("overlay");
  // The top layer is above every z-index, and out of reach of an ancestor's transform or clip.
  panel.popover = "manual";
  panel.showPopover?.();

  const fold = button("Fold", () => (fold.textContent = panel.classList.toggle("folded") ? "Unfold" : "Fold"));
  header.append(fold);

  let grip = { x: 0, y: 0 };
  header.addEventListener("pointerdown", ({ target, pointerId, clientX, clientY }) => {
    if ((target as Element).closest("button")) return;
    const { left, top } = panel.getBoundingClientRect();
    grip = { x: clientX - left, y: clientY - top };
    header.setPointerCapture(pointerId);
  });
  header.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (!header.hasPointerCapture(pointerId)) return;
    panel.style.setProperty("--left", `${clientX - grip.x}px`);
    panel.style.setProperty("--top", `${clientY - grip.y}px`);
  });
}
