import type { Blueprint, Procedure } from "../schema/blueprint.js";
import type { Scope } from "../schema/field-type.js";
import type { Entity } from "../state/entity.js";
import { Refusal } from "../state/errors.js";
import type { Cancel, Clock } from "../transport/clock.js";
import { type CALL_FAILURES, type Catalog, type ProcedureMessages, reasonText } from "./catalog.js";
import type { Dispatcher, Message } from "./message.js";

export const DEFAULT_CALL_TIMEOUT = 10;

export type CallFailure = (typeof CALL_FAILURES)[number];

/** Why a call, or a request to the world, came to nothing. */
export class CallError extends Error {
  override readonly name = "CallError";

  constructor(
    readonly code: CallFailure,
    message: string,
  ) {
    super(message);
  }
}

/** Callers need not await a call. A failure that nobody waits for goes to `errors$`, not to Node. */
class Outcome<T> extends Promise<T> {
  isAwaited = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  // oxlint-disable-next-line unicorn/no-thenable
  override then<A = T, B = never>(
    onFulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    onRejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isAwaited = true;
    return super.then(onFulfilled, onRejected);
  }
}

/** That the entity or the other side went away is ordinary play. */
function isOrdinary(error: unknown): boolean {
  return error instanceof CallError && (error.code === "despawned" || error.code === "disconnected");
}

export function outcome<T>(
  report: (error: unknown) => void,
  start: ConstructorParameters<typeof Promise<T>>[0],
): Promise<T> {
  const promise = new Outcome<T>(start);
  void Promise.prototype.then.call(promise, undefined, async (error: unknown) => {
    // An `await` subscribes a turn or two later, which can be after a call that failed at once.
    for (let turn = 0; turn < 4; turn++) await Promise.resolve();
    if (!promise.isAwaited && !isOrdinary(error)) report(error);
  });
  return promise;
}

export function failedCall(report: (error: unknown) => void, code: CallFailure, message: string): Promise<never> {
  return outcome(report, (_resolve, reject) => reject(new CallError(code, message)));
}

interface Pending {
  readonly label: string;
  readonly entity: Entity | undefined;
  /** The one type of reply that may carry a value. */
  readonly messages: ProcedureMessages | undefined;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: CallError) => void;
  readonly cancelTimeout: Cancel;
}

/** The calls that await a reply from one other side. */
export class PendingCalls {
  private readonly pending = new Map<number, Pending>();
  private lastCall = 0;

  constructor(
    private readonly clock: Clock,
    private readonly timeoutSeconds: number,
    private readonly report: (error: unknown) => void,
  ) {}

  /** Routes every kind of reply to the calls of the side that it came from. */
  static listen<Context>(
    catalog: Catalog,
    dispatcher: Dispatcher<Context>,
    callsOf: (context: Context) => PendingCalls,
  ): void {
    const { done, failed } = catalog.messages;
    dispatcher.on(done, (call, context) => callsOf(context).succeed(call, undefined, undefined));
    dispatcher.on(failed, ({ call, code, reason }, context) => callsOf(context).fail(call, code, reason));
    for (const messages of catalog.procedures) {
      dispatcher.on(messages.result, ({ call, value }, context) => callsOf(context).succeed(call, messages, value));
    }
  }

  get size(): number {
    return this.pending.size;
  }

  /** `send` gets the number that the reply will name. If it throws, so does this. */
  start(label: string, send: (call: number) => void, entity?: Entity, messages?: ProcedureMessages): Promise<never> {
    const call = ++this.lastCall;
    send(call);
    return outcome<unknown>(this.report, (resolve, reject) => {
      const cancelTimeout = this.clock.after(this.timeoutSeconds * 1000, () =>
        this.fail(call, "timeout", `no reply came within ${this.timeoutSeconds} s`),
      );
      this.pending.set(call, { label, entity, messages, resolve, reject, cancelTimeout });
    }) as Promise<never>;
  }

  fail(call: number, code: CallFailure, reason: string): void {
    const pending = this.take(call);
    // A call that the world relayed has failed under its name once already.
    pending?.reject(new CallError(code, reason.startsWith(pending.label) ? reason : `${pending.label}: ${reason}`));
  }

  failAll(code: CallFailure, reason: string, applies: (entity: Entity | undefined) => boolean = () => true): void {
    for (const [call, { entity }] of this.pending) if (applies(entity)) this.fail(call, code, reason);
  }

  succeed(call: number, messages: ProcedureMessages | undefined, value: unknown): void {
    if (this.pending.get(call)?.messages === messages) this.take(call)?.resolve(value);
    else this.fail(call, "failed", "the reply was of another type");
  }

  private take(call: number): Pending | undefined {
    const pending = this.pending.get(call);
    this.pending.delete(call);
    pending?.cancelTimeout();
    return pending;
  }
}

export interface Responder {
  readonly catalog: Catalog;
  /** Where a result's references belong. The caller reads those that it cannot see as undefined. */
  readonly store: Scope;
  report(error: unknown): void;
  reply(message: Message): void;
}

/** Runs a request and replies. Only a refusal's text reaches the caller: other errors stay here. */
export function respond(
  responder: Responder,
  call: number,
  messages: ProcedureMessages | undefined,
  run: () => unknown,
): void {
  const { done, failed } = responder.catalog.messages;
  const fail = (error: unknown, fault = "its handler threw an error"): void => {
    const isForCaller = error instanceof Refusal || error instanceof CallError;
    if (!isForCaller) responder.report(error);
    const code = error instanceof CallError ? error.code : isForCaller ? "refused" : "failed";
    const reason = isForCaller ? reasonText(error.message) : fault;
    if (call !== 0) responder.reply(failed.create({ call, code, reason }));
  };
  const succeed = (value: unknown): void => {
    try {
      if (call !== 0) responder.reply(messages?.result.create({ call, value }, responder.store) ?? done.create(call));
    } catch (error) {
      fail(error, "its handler ran, but the result does not fit its type");
    }
  };
  try {
    const result = run();
    // An Outcome is a call that was passed on, and fails as this one does. Any other promise is a handler's.
    if (result instanceof Outcome) result.then(succeed, fail);
    else if (result instanceof Promise) result.then(succeed, (error: unknown) => fail(asHandlersFault(error)));
    else succeed(result);
  } catch (error) {
    fail(error);
  }
}

/** The failure of a call that a handler makes is not that of the call which it answers. */
function asHandlersFault(error: unknown): unknown {
  if (isOrdinary(error)) return new CallError("failed", "a call that its handler made came to nothing");
  return error instanceof CallError ? new Error(`A handler's call failed. ${error.message}`, { cause: error }) : error;
}

type Method = (this: Entity, ...args: unknown[]) => unknown;

const bodies = new WeakMap<Procedure, Method>();

/**
 * Sends calls of a class's RPC methods through the entity's home. Each registered class is wrapped
 * by itself, so that an override with no decorator still runs on the right side.
 */
export function routeCalls({ Class, procedures }: Blueprint): void {
  const prototype = Class.prototype as Record<string, Method>;
  for (const procedure of procedures) {
    if (bodies.has(procedure)) continue;
    const body = prototype[procedure.name];
    bodies.set(procedure, body);
    function route(this: Entity, ...args: unknown[]): unknown {
      const { home } = this.net;
      const isOutermost = Object.getPrototypeOf(this) === prototype;
      return home && isOutermost ? home.call(this, procedure, args) : body.apply(this, args);
    }
    Object.defineProperty(prototype, procedure.name, { value: route, writable: true, configurable: true });
  }
}

/** Runs an RPC's own code, here. */
export function runBody(entity: Entity, procedure: Procedure, args: readonly unknown[]): unknown {
  return bodies.get(procedure)!.apply(entity, args as unknown[]);
}
