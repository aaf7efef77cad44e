import type { FieldType, ValueOf, Writable } from "./field-type.js";
import type { AnyClass } from "./registry.js";

/** Whoever made a call. On the world it is the `Peer`. */
export interface Caller {
  readonly id: number;
}

// Each decorator has one signature for both dialects: of two overloads, the compiler would report the wrong one.
// Its second argument is the context in the standard dialect, and the member's name in the legacy one.
type Checked<Target, Member, Kind, Wanted> = Member extends string
  ? CheckedByName<Target, Member, Wanted>
  : { readonly kind: Kind; readonly access: { get(object: never): Wanted } };

// A private member is not a key of its class, so the legacy dialect cannot check it.
type CheckedByName<Target, Key, Wanted> = Key extends keyof Target
  ? [Target[Key]] extends [Wanted]
    ? unknown
    : { "the member must have the type": Wanted }
  : unknown;

type Decorator<Kind, Wanted> = <Target, Member extends string | object>(
  target: Target,
  member: Member & Checked<Target, Member, Kind, Wanted>,
  descriptor?: PropertyDescriptor,
) => void;

/** Decorates, in either dialect, a field, getter or accessor that can be written as a `T`. */
export type MemberDecorator<T = unknown> = Decorator<"field" | "getter" | "accessor", Writable<T>>;

/** Decorates, in either dialect, a method of this type. */
export type MethodDecorator<Method> = Decorator<"method", Method>;

export type EntityDecorator = (Class: AnyClass, context?: ClassDecoratorContext) => void;

type Values<Types extends readonly FieldType[]> = { -readonly [I in keyof Types]: ValueOf<Types[I]> };

/** A method with a result is async, as that is what a remote caller gets. */
export type RpcMethod<Args extends readonly FieldType[], Result> = (
  ...args: [...Values<Args>, caller: Caller]
) => Result extends FieldType<infer T> ? Promise<Writable<T>> : void | Promise<void>;
