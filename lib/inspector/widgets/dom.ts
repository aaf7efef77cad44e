// All text enters the page as text nodes, and all style through classes or the CSSOM, which no
// content security policy forbids.

type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  if (className) created.className = className;
  created.append(...children.filter((child) => child !== false && child !== undefined));
  return created;
}

export function button(label: string, onClick: () => void, className = ""): HTMLButtonElement {
  const created = element("button", className, label);
  created.addEventListener("click", onClick);
  return created;
}

export function select(label: string, options: readonly string[], onChange: () => void): HTMLSelectElement {
  const created = element("select", "", ...options.map((text) => element("option", "", text)));
  created.ariaLabel = label;
  created.addEventListener("change", onChange);
  return created;
}

/** Leaves text that is the same alone, so that a selection in it survives. */
export function setText(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}
