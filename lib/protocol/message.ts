import type { Cells, Column } from "../schema/cells.js";
import { type FieldType, NO_SCOPE, type RefPath, type Scope, type Writable } from "../schema/field-type.js";

/** Something that a frame carries beside state. It is cells too, so it needs no codec of its own. */
export interface Message {
  readonly type: MessageType;
  readonly cells: Cells;
}

export class MessageType<T = unknown> {
  readonly columns: readonly Column[];
  readonly refs: readonly RefPath[];

  constructor(
    readonly index: number,
    /** Names the message in errors. */
    readonly label: string,
    private readonly shape: FieldType<T>,
  ) {
    this.columns = shape.columns;
    this.refs = shape.refs;
  }

  create(value: Writable<T>, scope: Scope = NO_SCOPE): Message {
    const cells = this.shape.emptyCells();
    const misfit = this.shape.write(value, cells, 0, scope);
    if (misfit) throw new TypeError(misfit.describe(this.label));
    return { type: this, cells };
  }

  open({ cells }: Message, scope: Scope): T {
    return this.shape.read(cells, 0, undefined, scope);
  }
}

/** Hands each message to the one handler of its type. */
export class Dispatcher<Context> {
  private readonly handlers: (((value: never, context: Context) => void) | undefined)[] = [];

  on<T>(type: MessageType<T>, handler: (value: T, context: Context) => void): void {
    this.handlers[type.index] = handler;
  }

  accepts({ type }: Message): boolean {
    return this.handlers[type.index] !== undefined;
  }

  dispatch(message: Message, scope: Scope, context: Context): void {
    this.handlers[message.type.index]?.(message.type.open(message, scope) as never, context);
  }
}
