import { CallError, failedCall, respond, type Responder, routeCalls, runBody } from "../protocol/calls.js";
import type { CallMessage, Catalog, ProcedureMessages } from "../protocol/catalog.js";
import type { Procedure } from "../schema/blueprint.js";
import type { Scope } from "../schema/field-type.js";
import type { Entity } from "../state/entity.js";
import { Refusal } from "../state/errors.js";
import type { ReplicaCore } from "./core.js";

/** A replica's RPCs, in both directions. */
export class Procedures {
  constructor(private readonly core: ReplicaCore) {
    const { catalog, handlers } = core;
    for (const { blueprint } of catalog.types) routeCalls(blueprint);
    for (const messages of catalog.procedures) {
      handlers.on(messages.call, (call, scope) =>
        respond(this.responder(catalog), call.call, messages, () => this.receive(messages, call, scope)),
      );
    }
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
    const reply = this.core.calls.request(
      label,
      (call) => messages.call.create({ call, id: entity.net.id, peerId, args }, store),
      entity,
      messages,
    );
    if (authored && peerId === 0) store.errors.attempt(runHere);
    return reply;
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
