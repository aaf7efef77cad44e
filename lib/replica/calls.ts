import { type Observable, Subject } from "rxjs";
import { CallError, failedCall, PendingCalls } from "../protocol/calls.js";
import type { EventType, ProcedureMessages } from "../protocol/catalog.js";
import type { Message } from "../protocol/message.js";
import type { Entity } from "../state/entity.js";
import type { Batch } from "../state/streams.js";
import type { ReplicaCore } from "./core.js";

/** A replica's events, and its requests that await a reply. */
export class Calls {
  readonly pending: PendingCalls;
  private readonly events = new Map<EventType, Subject<unknown>>();

  constructor(
    private readonly core: ReplicaCore,
    timeoutSeconds: number,
  ) {
    const { catalog, handlers, store } = core;
    this.pending = new PendingCalls(core.clock, timeoutSeconds, store.report);
    PendingCalls.listen(catalog, handlers, () => this.pending);
    for (const [event, message] of catalog.events) {
      const subject = new Subject<unknown>();
      this.events.set(event, subject);
      handlers.on(message, (payload) => subject.next(payload));
    }
  }

  on(event: EventType): Observable<unknown> {
    this.core.catalog.eventMessage(event);
    return this.core.store.errors.guard(this.events.get(event)!);
  }

  emit(event: EventType, payload: unknown): void {
    const { catalog, store, uplink } = this.core;
    const message = catalog.eventMessage(event).create(payload, store);
    const obstacle = this.obstacle();
    if (obstacle) throw new CallError("disconnected", `${message.type.label}: ${obstacle}`);
    uplink.send(message);
  }

  /** Sends a message that the world answers. */
  request(
    label: string,
    create: (call: number) => Message,
    entity?: Entity,
    messages?: ProcedureMessages,
  ): Promise<never> {
    const { store, uplink } = this.core;
    const obstacle = this.obstacle();
    if (obstacle) return failedCall(store.report, "disconnected", `${label}: ${obstacle}`);
    const reply = this.pending.start(label, (call) => uplink.queue(create(call)), entity, messages);
    uplink.hurry();
    return reply;
  }

  failFor({ despawns, reasons }: Batch): void {
    if (this.pending.size === 0 || despawns.length === 0) return;
    // An entity that is only hidden may still answer.
    const gone = new Set<Entity | undefined>(despawns.filter((_, index) => reasons[index] !== "hidden"));
    this.pending.failAll("despawned", "the entity despawned", (entity) => gone.has(entity));
  }

  private obstacle(): string | undefined {
    if (this.core.peerId === undefined) return "the replica is not connected";
    return this.core.connection.channel!.isFull ? "too much is waiting to reach the world" : undefined;
  }
}
