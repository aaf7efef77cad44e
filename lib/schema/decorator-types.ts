import type { FieldType, ValueOf, Writable } from "./field-type.js";
import type { AnyClass } from "./registry.js";

/** Whoever made a call. On the world it is the `Peer`. */
export interface Caller {
  readonly id: number;
}

// A private member is not a key of its class, so the legacy dialect cannot check it.
type Checked<Target, Key, Wanted> = Key extends keyof Target
  ? [Target[Key]] extends [Wanted]
    ? unknown
    : { "the member must have the type": Wanted }
  : unknown;

/** Decorates, in either dialect, a field, getter or accessor that can be written as a `T`. */
export interface MemberDecorator<T = unknown> {
  <This, Value extends Writable<T>>(
    value: unknown,
    context:
      | ClassFieldDecoratorContext<This, Value>
      | ClassGetterDecoratorContext<This, Value>
      | ClassAccessorDecoratorContext<This, Value>,
  ): void;
  <Target extends object, Key extends string>(
    target: Target & Checked<Target, Key, Writable<T>>,
    key: Key,
    descriptor?: PropertyDescriptor,
  ): void;
}

/** Decorates, in either dialect, a method of this type. */
export interface MethodDecorator<Method> {
  (value: Method, context: { readonly kind: "method" }): void;
  <Target extends object, Key extends string>(
    target: Target & Checked<Target, Key, Method>,
    key: Key,
    descriptor?: PropertyDescriptor,
  ): void;
}

export type EntityDecorator = (Class: AnyClass, context?: ClassDecoratorContext) => void;

type Values<Types extends readonly FieldType[]> = { -readonly [I in keyof Types]: ValueOf<Types[I]> };

/** A method with a result is async, as that is what a remote caller gets. */
export type RpcMethod<Args extends readonly FieldType[], Result> = (
  ...args: [...Values<Args>, caller: Caller]
) => Result extends FieldType<infer T> ? Promise<Writable<T>> : void | Promise<void>;
