import type { Description } from "../../schema/field-type.js";
import type { Audience } from "../../schema/options.js";

/** The limit of a string or collection that was given none. */
const DEFAULT_LIMIT = 1 << 20;

/** A type, much as its `t.*` call reads. */
export function formatType([name, ...parameters]: Description): string {
  const call = (...parts: unknown[]) => {
    const given = parts.filter((part) => part !== undefined && part !== DEFAULT_LIMIT);
    return given.length === 0 ? name : `${name}(${given.join(", ")})`;
  };
  const [first, second] = parameters;
  switch (name) {
    case "struct":
      return `{ ${(first as [string, Description][]).map(([key, type]) => `${key}: ${formatType(type)}`).join(", ")} }`;
    case "enum":
      return call(...(first as unknown[]).map((member) => JSON.stringify(member)));
    case "custom":
      return call(JSON.stringify(first), formatType(second as Description));
    case "int":
    case "float":
      return `${name}(${parameters.join(", ")})`;
    default:
      return call(...parameters.map((it) => (Array.isArray(it) ? formatType(it as never) : it)));
  }
}

export function formatAudience(to: Audience | undefined): string {
  return typeof to === "object" ? `group ${to.group}` : (to ?? "all");
}
