import type { Authority } from "../../schema/options.js";
import type { ReplicaCore } from "../core.js";
import { Authoring } from "./authoring.js";

/**
 * Shared mode, for `@Synchronized({ authority: ownerAuthority })`: an entity's owner writes it.
 * It is a value, not a string, so that a client which does not use it does not bundle it.
 */
export const ownerAuthority: Authority = {
  name: "owner",
  install: (core: ReplicaCore) => (core.authoring ??= new Authoring(core)),
};
