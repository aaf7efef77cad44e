export type { Caller } from "./schema/decorator-types.js";
export { decorate, Input, Networked, OnChanged, Synced, Synchronized } from "./schema/decorators.js";
export type { FieldType, ItemChanges, Snapshot, ValueOf } from "./schema/field-type.js";
export { type Layout, layoutOf } from "./schema/layout.js";
export { SyncUnit } from "./schema/options.js";
export type { Vec2, Vec3, Vec4 } from "./schema/types/geometry.js";
export * as t from "./schema/types/index.js";

export type { Entities } from "./state/collection.js";
export { Entity, type EntityClass, type FieldName } from "./state/entity.js";
export { FieldError, Refusal } from "./state/errors.js";
export type { Despawn, DespawnReason, OwnershipChange, Update } from "./state/events.js";
export type { Net } from "./state/net.js";
export type { Registration, Scene } from "./state/scene.js";
export type { Side } from "./state/side.js";

export { CallError } from "./protocol/calls.js";
export { defineEvent, type EventType, type Schema } from "./protocol/catalog.js";

export type { Peer } from "./world/peer.js";
export type { WorldOptions } from "./world/settings.js";
export { World } from "./world/world.js";

export type { ConnectionState } from "./replica/connection.js";
export type { ReplicaOptions } from "./replica/core.js";
export { Replica } from "./replica/replica.js";
export { Rpc } from "./replica/rpc.js";
export { type LoadContext, SceneLoader } from "./replica/scene-loader.js";
export { ownerAuthority } from "./replica/shared-mode/owner-authority.js";
export { Timeline } from "./replica/timeline/timeline.js";

export type { Clock } from "./transport/clock.js";
export { linkPair } from "./transport/link-pair.js";
export type { Link } from "./transport/link.js";
export { webSocketLink } from "./transport/websocket-link.js";
