import { button, element } from "./widgets/dom.js";

/** A button that asks for a file. One that is dropped on `dropZone` counts too. */
export function fileOpener(label: string, dropZone: HTMLElement, onFile: (file: File) => void): HTMLElement {
  const input = Object.assign(element("input"), { type: "file", hidden: true });
  input.addEventListener("change", () => {
    if (input.files?.[0]) onFile(input.files[0]);
    // Or choosing the same file again would not be a change.
    input.value = "";
  });
  dropZone.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  dropZone.addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    onFile(file);
  });
  return element(
    "span",
    "",
    input,
    button(label, () => input.click()),
  );
}
