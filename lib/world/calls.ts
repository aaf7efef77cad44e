import { Observable, Subject } from "rxjs";
import { CallError, failedCall, PendingCalls, respond, runBody } from "../protocol/calls.js";
import type { CallMessage, EventType, ProcedureMessages } from "../protocol/catalog.js";
import type { Message } from "../protocol/message.js";
import type { Procedure } from "../schema/blueprint.js";
import type { Entity } from "../state/entity.js";
import { Refusal } from "../state/errors.js";
import type { WorldCore } from "./core.js";
import type { Peer } from "./peer.js";
import type { Session } from "./session.js";

/** A message that waits for the end of the tick, when it is known who may see its subject. */
interface Delivery {
  readonly message: Message;
  readonly subject?: Entity;
  /** Without it, everyone but `except`. */
  readonly to?: readonly Session[];
  readonly except?: Session;
  readonly call?: number;
}

/** An event, and the peer that sent it. */
export interface Received<T, Data = unknown> {
  readonly payload: T;
  readonly peer: Peer<Data>;
}

/** RPCs and events, in both directions. They go out in the order that they were made. */
export class Calls {
  private deliveries: Delivery[] = [];
  private readonly events = new Map<EventType, Subject<Received<unknown>>>();

  constructor(private readonly core: WorldCore) {
    const { catalog, dispatcher } = core;
    PendingCalls.listen(catalog, dispatcher, ({ calls }) => calls);
    for (const messages of catalog.procedures) {
      dispatcher.on(messages.call, (call, session) =>
        respond(session, call.call, messages, () => this.receive(messages, call, session)),
      );
    }
    for (const [event, message] of catalog.events) {
      const subject = new Subject<Received<unknown>>();
      this.events.set(event, subject);
      dispatcher.on(message, (payload, { peer }) => subject.next({ payload, peer }));
    }
  }

  on(event: EventType): Observable<Received<unknown>> {
    this.core.catalog.eventMessage(event);
    return this.core.store.errors.guard(this.events.get(event)!);
  }

  emit(event: EventType, payload: unknown, to: readonly Session[] | undefined): void {
    this.deliveries.push({ message: this.core.catalog.eventMessage(event).create(payload, this.core.store), to });
  }

  /** A call that the world's own code makes. */
  call(entity: Entity, procedure: Procedure, args: unknown[], peerId?: number): unknown {
    const { to = "authority" } = procedure;
    if (to === "authority" && !this.core.clientWrites.authorOf(entity)) return runBody(entity, procedure, args);
    return this.send(
      entity,
      this.core.catalog.procedureOf(entity.net.table.type, procedure.name),
      args,
      undefined,
      peerId,
    );
  }

  /** Takes the events that have yet to go to a peer that is being closed. */
  eventsFor(session: Session): Message[] {
    // A peer that is turned away as it joins has no claim to what was emitted to all.
    const due = this.deliveries
      .filter(({ to }) => to?.includes(session) ?? session.lastFrameTick > 0)
      .map(({ message }) => message);
    const types = new Set(this.core.catalog.events.values());
    return [...session.outbox.take(session.views), ...due].filter(({ type }) => types.has(type));
  }

  /** Call once visibility is known. */
  distribute(sessions: readonly Session[]): void {
    if (this.deliveries.length === 0) return;
    const { deliveries } = this;
    this.deliveries = [];
    for (const { message, subject, to, except, call } of deliveries) {
      for (const session of to ?? sessions) {
        if (session === except || session.closeReason !== undefined) continue;
        if (!subject || session.viewOf(subject).visible.has(subject.net.row)) session.outbox.push(message, subject);
        else if (call) session.calls.fail(call, "refused", `peer ${session.id} ${this.whyUnseen(session, subject)}`);
      }
    }
  }

  private whyUnseen(session: Session, entity: Entity): string {
    const isHeldBack = this.core.scenes.isLoading(session) && this.core.population.isSceneBound(entity);
    return isHeldBack ? "has not loaded the entity's scene" : "cannot see the entity";
  }

  private receive(messages: ProcedureMessages, { id, peerId, args }: CallMessage, session: Session): unknown {
    const { procedure, type } = messages;
    const entity = session.find(id);
    // An entity that is hidden and one that is gone get the same answer.
    if (entity?.net.table.type !== type) throw new CallError("despawned", "the entity is gone");
    const author = this.core.clientWrites.authorOf(entity);
    if ((procedure.to ?? "authority") !== "authority") {
      if (author !== session) throw new Refusal("only the entity's authority may call it");
      return this.send(entity, messages, args, session, peerId || undefined);
    }
    if (procedure.from !== "anyone" && entity.net.ownerId !== session.id)
      throw new Refusal("only the entity's owner may call it");
    return author ? this.send(entity, messages, args, session) : runBody(entity, procedure, [...args, session.peer]);
  }

  private send(
    entity: Entity,
    messages: ProcedureMessages,
    args: unknown[],
    caller: Session | undefined,
    peerId?: number,
  ): Promise<unknown> {
    const { core } = this;
    const { id, row, ownerId } = entity.net;
    const { label } = messages.call;
    if (row < 0) return failedCall(core.store.report, "despawned", `${label}: the entity is gone`);
    const queue = (call: number, to?: Session): void => {
      const message = messages.call.create({ call, id, peerId: caller?.id ?? 0, args }, core.store);
      core.tableOf(entity).capture.flush(row);
      this.deliveries.push({ message, subject: entity, to: to && [to], except: to ? undefined : caller, call });
    };
    if (peerId === undefined && messages.procedure.to === "observers") return Promise.resolve(queue(0));
    const targetId = peerId ?? ownerId;
    if (targetId === undefined)
      return failedCall(core.store.report, "disconnected", `${label}: the entity has no owner`);
    const target = core.sessions.get(targetId);
    if (!target) return failedCall(core.store.report, "disconnected", `${label}: peer ${targetId} has left`);
    return target.calls.start(label, (call) => queue(call, target), entity, messages);
  }
}
