import { blueprintOf, type Procedure } from "../schema/blueprint.js";
import { type FieldType, requireArgument, requireType } from "../schema/field-type.js";
import { hashJson } from "../schema/hash.js";
import { counters } from "../schema/types/counters.js";
import { bool, counter, enumOf, uint16, uint32 } from "../schema/types/integers.js";
import { optional } from "../schema/types/optional.js";
import { struct, StructType } from "../schema/types/struct.js";
import { string } from "../schema/types/text.js";
import { Entity } from "../state/entity.js";
import type { EntityType } from "../state/table.js";
import type { Manifest } from "./manifest.js";
import { MessageType } from "./message.js";

/** A kind of event that belongs to no entity. `defineEvent` makes one. */
export interface EventType<T = unknown> {
  readonly payload: FieldType<T>;
}

/** An event with a payload of this type. List it in `events` on the world and on every replica. */
export function defineEvent<T>(payload: FieldType<T>): EventType<T> {
  requireType(payload, "defineEvent");
  return { payload };
}

/** What a world and its replicas must be given alike. */
export interface Schema<SceneData = unknown> {
  /** The classes that replicate. The keys name them on the wire. */
  readonly types: Readonly<Record<string, new () => Entity>>;
  readonly events?: Readonly<Record<string, EventType>>;
  /** The type of the data that comes with a scene change. */
  readonly sceneData?: FieldType<SceneData>;
}

export const CALL_FAILURES = ["refused", "failed", "timeout", "despawned", "disconnected"] as const;
export const OUTCOMES = ["created", "found", "destroyed", "refused", "kept"] as const;
const MAX_REASON_LENGTH = 500;

export interface CallMessage {
  /** Names the reply. 0 asks for none. */
  readonly call: number;
  readonly id: number;
  /** From the world, the caller. From a client, the one peer to call, or 0. */
  readonly peerId: number;
  readonly args: unknown[];
}

export interface ProcedureMessages {
  readonly type: EntityType;
  readonly procedure: Procedure;
  readonly call: MessageType<CallMessage>;
  readonly result: MessageType<{ call: number; value?: unknown }>;
}

export interface InputMessage {
  readonly id: number;
  readonly tick: number;
  /** How far behind that tick the player's view was, in 256ths of a tick. */
  readonly viewLag: number;
  readonly value: unknown;
}

/** The classes and messages of one game, numbered alike on every side. */
export class Catalog {
  readonly types: readonly EntityType[];
  readonly messageTypes: MessageType[] = [];
  readonly messages: ReturnType<Catalog["builtInMessages"]>;
  readonly procedures: ProcedureMessages[] = [];
  readonly events = new Map<EventType, MessageType>();
  readonly inputs = new Map<EntityType, MessageType<InputMessage>>();
  readonly manifest: Manifest;
  readonly hash: string;

  constructor({ types, events = {}, sceneData }: Schema) {
    requireArgument(
      typeof types === "object" && !Array.isArray(types),
      "Name the classes in an object: types: { Player }",
    );
    this.types = sortedEntries(types, "types").map(([key, Class], index) => entityType(key, Class, index));
    this.messages = this.builtInMessages(sceneData);
    for (const type of this.types) {
      const { procedures, input } = type.blueprint;
      for (const procedure of procedures) this.procedures.push(this.procedureMessages(type, procedure));
      if (!input) continue;
      const shape = struct({ id: counter(), tick: counter(), viewLag: uint16(), value: input.type });
      this.inputs.set(type, this.message(`${type.key}.${input.name}`, shape));
    }
    const sortedEvents = sortedEntries(events, "events");
    for (const [key, event] of sortedEvents) {
      requireArgument(Boolean(event?.payload), `events.${key} must come from defineEvent`);
      this.events.set(event, this.message(`The event ${key}`, event.payload));
    }
    this.manifest = {
      types: this.types.map(({ key, blueprint }) => [key, blueprint.describe()]),
      events: sortedEvents.map(([key, { payload }]) => [key, payload.description]),
      sceneData: sceneData?.description,
    };
    this.hash = hashJson(this.manifest);
  }

  eventMessage<T>(event: EventType<T>): MessageType<T> {
    const message = this.events.get(event);
    requireArgument(message !== undefined, "This event is not in events: add it on the world and on every replica");
    return message as MessageType<T>;
  }

  requireSceneData(data: unknown): void {
    requireArgument(
      data === undefined || this.manifest.sceneData !== undefined,
      "A scene's data needs a type: add sceneData on the world and on every replica",
    );
  }

  procedureOf(type: EntityType, name: string): ProcedureMessages {
    const found = this.procedures.find((it) => it.type === type && it.procedure.name === name);
    if (!found) throw new TypeError(`${type.key}.${name} is not an @Rpc`);
    return found;
  }

  private message<T>(label: string, shape: FieldType<T>): MessageType<T> {
    const type = new MessageType(this.messageTypes.length, label, shape);
    this.messageTypes.push(type);
    return type;
  }

  // The order is part of the wire format.
  private builtInMessages(sceneData: FieldType | undefined) {
    const [id, call, reason] = [counter(), counter(), string(MAX_REASON_LENGTH * 3)];
    const scene = { sequence: counter(), index: uint32(), data: sceneData ?? (optional(bool()) as FieldType) };
    return {
      done: this.message("A reply", call),
      failed: this.message("A reply", struct({ call, code: enumOf(CALL_FAILURES), reason })),
      /** Everything that the peer could see on joining has been sent. */
      joined: this.message("A join", bool()),
      master: this.message("The master", uint32()),
      scene: this.message("The scene", struct(scene)),
      destroyed: this.message("The destroyed objects", counters()),
      /** Each peer's id, then its load state. */
      progress: this.message("The loads", counters()),
      sceneSent: this.message("The scene", counter()),
      loaded: this.message("A load", struct({ sequence: counter(), failure: optional(reason) })),
      /** `sequence` is that of the scene which it replaces. */
      changeScene: this.message("The scene", struct({ call, ...scene })),
      hold: this.message("A pause", bool()),
      ownership: this.message("A transfer", struct({ call, id, isRequest: bool(), peerId: uint32() })),
      /** The owner must take these fields as the world has them. */
      correction: this.message("A correction", struct({ id, fields: counters(), refusal: optional(reason) })),
      /** Answers a client's spawn, or refuses its despawn. */
      verdict: this.message("A verdict", struct({ id, outcome: enumOf(OUTCOMES), reason })),
      /** A client means this row of the same frame as a new entity, of the scene with this sequence. */
      spawn: this.message("A spawn", struct({ id, isPersistent: bool(), sequence: counter() })),
    };
  }

  private procedureMessages(type: EntityType, procedure: Procedure): ProcedureMessages {
    const label = `${type.key}.${procedure.name}()`;
    const args = new StructType<unknown[]>(Object.fromEntries((procedure.args ?? []).entries()), () => []);
    const { returns } = procedure;
    return {
      type,
      procedure,
      call: this.message(label, struct({ call: counter(), id: counter(), peerId: uint32(), args })),
      result: this.message(label, struct({ call: counter(), ...(returns && { value: returns }) })),
    };
  }
}

function sortedEntries<T>(named: Readonly<Record<string, T>>, option: string): [string, T][] {
  const entries = Object.entries(named).sort(([a], [b]) => (a < b ? -1 : 1));
  const keys = new Map<T, string>();
  for (const [key, value] of entries) {
    requireArgument(
      !keys.has(value),
      `${option}.${keys.get(value)} and ${option}.${key} are the same: give each one key`,
    );
    keys.set(value, key);
  }
  return entries;
}

function entityType(key: string, Class: new () => Entity, index: number): EntityType {
  requireArgument(Class?.prototype instanceof Entity, `types.${key} must be a class that extends Entity`);
  const blueprint = blueprintOf(Class);
  requireArgument(blueprint.isSynchronized, `${key} is in types, so it or a base class needs @Synchronized`);
  return { key, index, Class, blueprint };
}

/** Text from anywhere, made to fit a message. */
export function reasonText(text: string): string {
  return text.slice(0, MAX_REASON_LENGTH).toWellFormed();
}
