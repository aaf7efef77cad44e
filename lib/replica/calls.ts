import { type Observable, Subject } from "rxjs";
import { CallError, failedCall, PendingCalls, respond, type Responder, runBody } from "../protocol/calls.js";
import type { CallMessage, Catalog, EventType, ProcedureMessages } from "../protocol/catalog.js";
import type { Message } from "../protocol/message.js";
import type { Procedure } from "../schema/blueprint.js";
import type { Scope } from "../schema/field-type.js";
import type { Entity } from "../state/entity.js";
import { Refusal } from "../state/errors.js";
import type { Batch } from "../state/streams.js";
import type { ReplicaCore } from "./core.js";

/** A replica's RPCs, requests and events. */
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
    for (const messages of catalog.procedures) {
      handlers.on(messages.call, (call, scope) =>
        respond(this.responder(catalog), call.call, messages, () => this.receive(messages, call, scope)),
      );
    }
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

  /** A call that this replica's own code makes. */
  call(entity: Entity, procedure: Procedure, args: unknown[], peerId = 0): unknown {
    const { catalog, store } = this.core;
    const { to = "authority" } = procedure;
    const messages = catalog.procedureOf(entity.net.table.type, procedure.name);
    const { label } = messages.call;
    const authored = this.core.captureOf(entity);
    const runHere = () =>
      runBody(entity, procedure, [...Array.from(procedure.args ?? [], (_, at) => args[at]), { id: this.core.peerId }]);
    if (!entity.net.isSpawned) return failedCall(store.report, "despawned", `${label}: the entity is gone`);
    if (authored && peerId === 0 && to !== "observers") return runHere();
    if (!authored && to !== "authority")
      return failedCall(store.report, "refused", `${label}: only the entity's authority may call it`);
    authored?.capture.flush(authored.row);
    const reply = this.request(
      label,
      (call) => messages.call.create({ call, id: entity.net.id, peerId, args }, store),
      entity,
      messages,
    );
    if (authored && peerId === 0) store.errors.attempt(runHere);
    return reply;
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

  /** A handler that outlasts its connection must not answer on the next one. */
  private responder(catalog: Catalog): Responder {
    const { store, connection, uplink } = this.core;
    const { channel } = connection;
    return {
      catalog,
      report: store.report,
      store,
      reply: (message) => {
        if (connection.channel === channel) uplink.send(message);
      },
    };
  }

  private receive({ procedure, type }: ProcedureMessages, { id, peerId, args }: CallMessage, scope: Scope): unknown {
    const entity = scope.find(id) as Entity | undefined;
    if (entity?.net.table.type !== type) throw new CallError("despawned", "the entity is gone");
    if ((procedure.to ?? "authority") === "authority" && !this.core.captureOf(entity)) {
      throw entity.net.isSpawned
        ? new Refusal("its authority has changed")
        : new CallError("despawned", "the entity is gone");
    }
    return runBody(entity, procedure, [...args, peerId === 0 ? undefined : { id: peerId }]);
  }
}
