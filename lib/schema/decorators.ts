import type { EntityDecorator, MemberDecorator, MethodDecorator } from "./decorator-types.js";
import { FieldType, isObject, requireArgument } from "./field-type.js";
import type { NetworkedOptions, RpcOptions, SyncedOptions, SynchronizedOptions, SyncUnit } from "./options.js";
import {
  type AnyClass,
  checkLevels,
  type Declarations,
  declarationsOn,
  levelsOf,
  type MemberDeclaration,
  type ProcedureDeclaration,
} from "./registry.js";
import { NETWORKED_RULES, optionsProblem, rpcProblem, syncedProblem, SYNCHRONIZED_RULES } from "./validation.js";

const RESERVED = ["net", "onSpawned", "fixedUpdate", "onDespawned", "constructor", "__proto__"];

/** Records a member, and returns what is wrong with it as the end of a sentence. */
type Declare = (declarations: Declarations, name: string) => string | undefined;
type AnyDecorator = (target: object, key: string, descriptor?: PropertyDescriptor) => unknown;

const memberDecorators = new WeakSet<object>();

function memberDecorator(wanted: "data" | "method", declare: Declare): never {
  const decorator = (target: unknown, key: unknown, descriptor?: PropertyDescriptor): void => {
    const context = isObject(key) ? (key as unknown as ClassMemberDecoratorContext) : undefined;
    const name = context ? context.name : key;
    const isStatic = context ? context.static : typeof target === "function";
    const isMethod = context ? context.kind === "method" : typeof descriptor?.value === "function";
    const declarations = declarationsOn(context ? context.metadata! : (target as object));
    const problem =
      typeof name !== "string" || isStatic || context?.private
        ? "must be an instance member with a plain name: not static, #private or a symbol"
        : RESERVED.includes(name)
          ? "has a name that Entity reserves"
          : isMethod !== (wanted === "method")
            ? `must be ${isMethod ? "a field, getter or accessor" : "a method"}`
            : declare(declarations, name);
    if (problem) declarations.problems.push(`.${String(name)} ${problem}`);
    if (context) return;
    const Class = (isStatic ? target : (target as object).constructor) as AnyClass;
    checkLevels([...levelsOf(Object.getPrototypeOf(Class)), { className: Class.name, declarations }]);
  };
  memberDecorators.add(decorator);
  return decorator as never;
}

function memberOf({ members }: Declarations, name: string): MemberDeclaration {
  if (!members.has(name)) members.set(name, { name });
  return members.get(name)!;
}

/** This class replicates, and how often. Subclasses inherit it, and may override its options. */
export function Synchronized(Class: AnyClass, context?: ClassDecoratorContext): void;
export function Synchronized(frequency?: number, unit?: SyncUnit): EntityDecorator;
export function Synchronized(options: SynchronizedOptions): EntityDecorator;
export function Synchronized(first?: unknown, second?: unknown): EntityDecorator | void {
  if (typeof first === "function") {
    return Synchronized()(first as AnyClass, second as ClassDecoratorContext | undefined);
  }
  const options = (isObject(first) ? first : { frequency: first, unit: second }) as SynchronizedOptions;
  return (Class, context) => {
    const declarations = declarationsOn(context?.metadata ?? Class.prototype);
    const problem = optionsProblem(options, SYNCHRONIZED_RULES);
    if (problem) declarations.problems.push(` ${problem}`);
    declarations.options = options;
    const className = context?.name ?? Class.name;
    checkLevels([...levelsOf(Object.getPrototypeOf(Class)), { className, declarations }]);
  };
}

/** This member replicates, and when. The index is local to the class. */
export function Synced(index: number, options: SyncedOptions = {}): MemberDecorator {
  return memberDecorator("data", (declarations, name) => {
    const holder = [...declarations.members.values()].find((it) => it.synced?.index === index);
    const member = memberOf(declarations, name);
    if (member.synced) return "has @Synced twice";
    if (holder) return `repeats the index ${index} of ${holder.name}`;
    member.synced = { ...options, index };
    return syncedProblem(index, options);
  });
}

/** This member replicates, in what form and to whom. */
export function Networked<T>(type: FieldType<T>, options?: NetworkedOptions): MemberDecorator<T>;
export function Networked(type?: undefined, options?: NetworkedOptions): MemberDecorator;
export function Networked(options: NetworkedOptions): MemberDecorator;
export function Networked(first?: unknown, second?: NetworkedOptions): MemberDecorator {
  const networked = isObject(first) && !(first instanceof FieldType) ? first : { ...second, type: first };
  return memberDecorator("data", (declarations, name) => {
    const member = memberOf(declarations, name);
    if (member.networked) return "has @Networked twice";
    member.networked = networked as MemberDeclaration["networked"];
    return optionsProblem(networked, NETWORKED_RULES);
  });
}

/** Declares an `@Rpc`. */
export function procedureDecorator(options: RpcOptions, install: ProcedureDeclaration["install"]): never {
  return memberDecorator("method", ({ procedures }, name) => {
    procedures.set(name, { ...options, install });
    return rpcProblem(options);
  });
}

/** This method runs, on every side, after the field changes. It gets the previous value. */
export function OnChanged(field: string): MethodDecorator<(previous: never) => unknown> {
  return memberDecorator("method", ({ listeners }, method) => {
    listeners.push({ method, field });
    return undefined;
  });
}

/** This field holds the owner's input for the current tick, and the owner predicts the entity. */
export function Input<T extends object>(type: FieldType<T>): MemberDecorator<T> {
  return memberDecorator("data", (declarations, name) => {
    if (declarations.input) return `is a second @Input, after ${declarations.input.name}`;
    declarations.input = { name, type };
    return type?.description?.[0] === "struct" ? undefined : "needs a t.struct";
  });
}

/** Applies decorators without the `@` syntax, for plain JavaScript. */
export function decorate<C extends AnyClass>(
  Class: C,
  members: Readonly<Record<string, object | readonly object[]>>,
  classDecorator?: EntityDecorator,
): C {
  const prototype = Class.prototype as object;
  for (const [name, decorators] of Object.entries(members)) {
    for (const decorator of [decorators].flat() as AnyDecorator[]) {
      const result = decorator(prototype, name, Object.getOwnPropertyDescriptor(prototype, name));
      requireArgument(
        !memberDecorators.has(result as object),
        `${Class.name}.${name} needs its decorator called, as in ${decorator.name}()`,
      );
    }
  }
  classDecorator?.(Class);
  return Class;
}
