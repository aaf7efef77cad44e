import "reflect-metadata/lite";
import type { FieldType } from "./field-type.js";
import type { NetworkedOptions, RpcOptions, SyncedOptions, SynchronizedOptions } from "./options.js";

export type AnyClass = abstract new (...args: never[]) => object;

export interface ProcedureDeclaration extends RpcOptions {
  /** Gives a replica what RPCs need. */
  readonly install: (replica: never) => void;
}

export interface MemberDeclaration {
  readonly name: string;
  synced?: SyncedOptions & { readonly index: number };
  networked?: NetworkedOptions & { readonly type?: FieldType };
}

/** What the decorators of one class said, without those of its base classes. */
export class Declarations {
  options: SynchronizedOptions | undefined;
  input: { readonly name: string; readonly type: FieldType } | undefined;
  readonly members = new Map<string, MemberDeclaration>();
  readonly procedures = new Map<string, ProcedureDeclaration>();
  readonly listeners: { readonly method: string; readonly field: string }[] = [];
  /** Standard member decorators are not told their class, so their faults wait for its name. */
  readonly problems: string[] = [];
}

const KEY = "tickwire:declarations";

// tsc hands standard decorators no metadata object until this symbol exists.
const METADATA = ((Symbol as { metadata?: symbol }).metadata ??= Symbol.for("Symbol.metadata"));

/** The holder is a prototype for legacy decorators, and `context.metadata` for standard ones. */
export function declarationsOn(holder: object): Declarations {
  if (!Reflect.hasOwnMetadata(KEY, holder)) Reflect.defineMetadata(KEY, new Declarations(), holder);
  return Reflect.getOwnMetadata(KEY, holder) as Declarations;
}

export interface Level {
  readonly className: string;
  readonly declarations: Declarations;
}

/** The decorated classes of an inheritance chain, base first. */
export function levelsOf(Class: AnyClass): Level[] {
  if (!Class?.prototype) return [];
  const metadata = Object.getOwnPropertyDescriptor(Class, METADATA)?.value as object | undefined;
  const own = [metadata, Class.prototype as object]
    .filter((holder) => holder && Reflect.hasOwnMetadata(KEY, holder))
    .map((holder) => ({ className: Class.name, declarations: declarationsOn(holder!) }));
  return [...levelsOf(Object.getPrototypeOf(Class) as AnyClass), ...own];
}

/** Throws for the first fault in a chain's declarations. */
export function checkLevels(levels: readonly Level[]): void {
  const declaredBy = new Map<string, string>();
  for (const { className, declarations } of levels) {
    if (declarations.problems.length > 0) throw new TypeError(className + declarations.problems[0]);
    for (const name of declarations.members.keys()) {
      if (declaredBy.has(name)) {
        throw new TypeError(
          `${className}.${name} already replicates in ${declaredBy.get(name)}: override it without a decorator`,
        );
      }
      declaredBy.set(name, className);
    }
  }
}
