import { MAX_NAME_LENGTH } from "./game/contestant.js";

export interface Guest {
  readonly name: string;
}

/** Lets anyone in, under a name that is sure to fit its field. */
export function admitGuest(auth: unknown): Guest {
  const wanted = typeof auth === "string" ? auth.toWellFormed().trim() : "";
  return { name: Array.from(wanted).slice(0, MAX_NAME_LENGTH).join("") || "Guest" };
}
