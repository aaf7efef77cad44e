import { type BehaviorSubject, Observable, Subject } from "rxjs";
import { type Entity, nameOf } from "./entity.js";
import { guarded } from "./guarded.js";

const MAX_CAUSES = 1000;

/** A field's value does not fit its type. The wire keeps the field's last valid value. */
export class FieldError extends Error {
  override readonly name = "FieldError";

  constructor(
    readonly entity: Entity,
    readonly field: string,
    readonly value: unknown,
    problem: string,
    options?: ErrorOptions,
  ) {
    super(`${problem} (in ${nameOf(entity)})`, options);
  }
}

/** Throw this from `authenticate`, `validate` or an RPC to say no. Its message reaches the client. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown), { cause: thrown });
}

/** Sends errors to `errors$`, or to the console while nobody listens. */
export class Errors {
  readonly errors$: Observable<Error>;
  private readonly subject = new Subject<Error>();
  private readonly loggedCauses = new Set<string>();
  private readonly held: Error[] = [];
  private isHolding = false;

  constructor() {
    this.errors$ = guarded(this.subject, (thrown) => this.log(toError(thrown)));
  }

  readonly report = (thrown: unknown): void => {
    const error = toError(thrown);
    if (this.isHolding) this.held.push(error);
    else if (this.subject.observed) this.subject.next(error);
    else this.log(error);
  };

  /** Calls a hook of the game's, which may throw or be async. */
  invoke<A>(hook: (argument: A) => unknown, self: unknown, argument: A): void {
    try {
      const result = hook.call(self, argument);
      if (result instanceof Promise) result.catch(this.report);
    } catch (error) {
      this.report(error);
    }
  }

  /** Runs something that reaches the game's getters, setters or constructors. */
  attempt(action: () => unknown): void {
    this.invoke(action, undefined, undefined);
  }

  guard<T>(source: Observable<T>): Observable<T> {
    return guarded(source, this.report);
  }

  /** When a subscriber changes the state, RxJS gives those after it the new value and then the old. This gives the new. */
  guardState<T>(state: BehaviorSubject<T>): Observable<T> {
    return this.guard(
      new Observable((subscriber) => {
        let last: unknown = subscriber;
        return state.subscribe(() => last !== state.value && subscriber.next((last = state.value)));
      }),
    );
  }

  /** Keeps errors back, so that no subscriber runs in the middle of a tick or frame. */
  hold(): void {
    this.isHolding = true;
  }

  release(whenUnheard: "throw" | "log"): void {
    this.isHolding = false;
    if (this.held.length === 0) return;
    const errors = this.held.splice(0);
    if (this.subject.observed || whenUnheard === "log") return errors.forEach(this.report);
    if (errors.length === 1) throw errors[0];
    throw new AggregateError(errors, `${errors[0].message}, and ${errors.length - 1} more errors`);
  }

  private log(error: Error): void {
    const cause =
      error instanceof FieldError
        ? `${error.entity.net.type}.${error.field}`
        : error.message.slice(0, 200).replace(/-?\d[\d.e+-]*/g, "");
    if (this.loggedCauses.has(cause)) return;
    if (this.loggedCauses.size >= MAX_CAUSES) this.loggedCauses.clear();
    this.loggedCauses.add(cause);
    console.error("tickwire (subscribe to errors$ to handle this):", error);
  }
}
