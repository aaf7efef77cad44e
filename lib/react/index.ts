export type { EntityState } from "./entity-state.js";
export { useConnection, useEntities, useEntity, useField } from "./hooks.js";
