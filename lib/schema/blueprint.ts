import type { Cell, Cells, Column } from "./cells.js";
import { type Description, NO_SCOPE, requireArgument } from "./field-type.js";
import type { FieldType } from "./field-type.js";
import { type Member, resolveMembers } from "./members.js";
import { META_TYPE, NO_META } from "./meta.js";
import type { Audience, RpcOptions, SynchronizedOptions } from "./options.js";
import { type AnyClass, checkLevels, type Level, levelsOf, type ProcedureDeclaration } from "./registry.js";
import { unshare } from "./rewrite.js";

/**
 * "state" is a member as declared, and "meta" is the library's own record. "predicted" is a second
 * copy of a member, which goes to the owner of a predicted entity on every tick, whatever the rates.
 */
export type Role = "state" | "meta" | "predicted";

export interface Field extends Member {
  readonly role: Role;
  /** Its place in `Blueprint.fields`. */
  readonly position: number;
  readonly firstColumn: number;
  /** An owner holds it, so an owner can write or predict it. */
  readonly reachesOwner: boolean;
}

/** The columns from `first` up to `end`, which share an audience. Section 0 is everyone's. */
export interface Section {
  readonly to: Audience | undefined;
  readonly first: number;
  readonly end: number;
}

export interface Procedure extends ProcedureDeclaration {
  readonly name: string;
}

/** All that two sides must agree on about a class, as JSON. */
export interface ClassDescription {
  readonly fields: readonly {
    readonly name: string;
    readonly index: number;
    readonly type: Description;
    readonly to?: Audience;
    /** Set for a getter of a predicted class, which has no predicted copy. */
    readonly computed?: true;
  }[];
  readonly rpcs: readonly {
    readonly name: string;
    readonly args: readonly Description[];
    readonly returns?: Description;
    readonly to: RpcOptions["to"];
  }[];
  readonly input?: Description;
  readonly authority?: "owner";
}

/** A class, worked out: its members, and the columns of its table. */
export class Blueprint {
  readonly probe: object;
  readonly isSynchronized: boolean;
  /** Its owner writes it. */
  readonly isShared: boolean;
  readonly options: SynchronizedOptions;
  readonly members: readonly Member[];
  readonly procedures: readonly Procedure[];
  readonly input: { readonly name: string; readonly type: FieldType } | undefined;
  readonly listeners: readonly { readonly method: string; readonly field: string }[];
  readonly fields: Field[] = [];
  readonly columns: Column[] = [];
  readonly sections: Section[] = [];
  /** The field that each column belongs to. */
  readonly fieldAt: Field[] = [];
  /** Words in a row. Strings and lists are kept elsewhere, so those at its end take none. */
  readonly stride: number;
  /** A row of initial values. */
  readonly defaults: Cell[] = [];
  readonly stateFields: readonly Field[];
  readonly predictedFields: readonly Field[];
  readonly fieldsByName: ReadonlyMap<string, Field>;
  readonly metaField: Field;
  /** Objects that some entity's field has taken as its own, or that every instance shares. */
  readonly claimed = new WeakSet<object>();

  constructor(readonly Class: AnyClass) {
    const levels = levelsOf(Class);
    checkLevels(levels);
    const declared = levels.map(({ declarations }) => declarations);
    this.probe = buildProbe(Class);
    this.isSynchronized = declared.some(({ options }) => options);
    this.options = mergeOptions(levels);
    this.isShared = typeof this.options.authority === "object";
    this.members = resolveMembers(levels, this.probe);
    this.input = declared.findLast(({ input }) => input)?.input;
    // An override may repeat its base's decorator.
    this.listeners = declared
      .flatMap(({ listeners }) => listeners)
      .filter((a, at, all) => at === all.findIndex((b) => a.method === b.method && a.field === b.field));
    this.procedures = [...new Map(declared.flatMap(({ procedures }) => [...procedures]))]
      .map(([name, options]) => ({ ...options, name }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    this.layOutSections();
    this.stride = this.columns.findLastIndex(({ kind }) => kind === "word") + 1;
    this.stateFields = this.fields.filter(({ role }) => role === "state");
    this.predictedFields = this.fields.filter(({ role }) => role === "predicted");
    this.fieldsByName = new Map(this.stateFields.map((field) => [field.name, field]));
    this.metaField = this.fields.find(({ role }) => role === "meta")!;
    for (const { type, initial } of this.members) unshare(type, initial, this.claimed);
    this.checkNames();
  }

  /** An owner runs its own entities of this class: it writes them, or predicts them. */
  get isRunByOwner(): boolean {
    return this.isShared || this.input !== undefined;
  }

  field(name: string): Field {
    const field = this.fieldsByName.get(name);
    if (!field) throw new TypeError(`${this.Class.name}.${name} is not a replicated field`);
    return field;
  }

  defaultsOf({ firstColumn, type }: Field): Cells {
    return this.defaults.slice(firstColumn, firstColumn + type.columns.length);
  }

  describe(): ClassDescription {
    return {
      fields: this.members.map(({ name, index, type, to, form }) => ({
        name,
        index,
        type: type.description,
        to: typeof to === "object" ? { group: to.group } : to,
        computed: (this.input && form === "getter") || undefined,
      })),
      rpcs: this.procedures.map(({ name, args = [], returns, to = "authority" }) => ({
        name,
        args: args.map(({ description }) => description),
        returns: returns?.description,
        to,
      })),
      input: this.input?.type.description,
      authority: this.isShared ? "owner" : undefined,
    };
  }

  private layOutSections(): void {
    const keyOf = (to: Audience | undefined) => (typeof to === "object" ? `group ${to.group}` : to);
    const audiences = new Map([undefined, ...this.members.map(({ to }) => to)].map((to) => [keyOf(to), to]));
    for (const [key, to] of audiences) {
      const members = this.members.filter((member) => keyOf(member.to) === key);
      const parts = members.map((member) => [member, "state"] as const);
      this.addSection(to, to ? parts : [...parts, [META_MEMBER, "meta"]]);
    }
    const predicted = this.members.filter(({ to, form }) => typeof to !== "object" && form !== "getter");
    if (this.input && predicted.length > 0) {
      this.addSection(
        "owner",
        predicted.map((member) => [member, "predicted"]),
      );
    }
  }

  private addSection(to: Audience | undefined, parts: readonly (readonly [Member, Role])[]): void {
    const first = this.columns.length;
    for (const [member, role] of parts) {
      const { name, index, type, sync, form, initial } = member;
      const field: Field = {
        name,
        index,
        type,
        to,
        sync,
        form,
        initial,
        role,
        position: this.fields.length,
        firstColumn: this.columns.length,
        reachesOwner: typeof to !== "object",
      };
      const defaults = type.flatten(initial, NO_SCOPE) ?? type.emptyCells();
      this.fields.push(field);
      type.columns.forEach((column, at) => {
        this.columns.push(column);
        this.fieldAt.push(field);
        this.defaults.push(defaults[at]);
      });
    }
    this.sections.push({ to, first, end: this.columns.length });
  }

  private checkNames(): void {
    const { Class, options, probe, input } = this;
    const groups = [options.to, ...this.members.map(({ to }) => to)].filter((to) => typeof to === "object");
    for (const name of [...[options.position ?? []].flat(), ...groups.map(({ group }) => group)]) {
      requireArgument(
        name in probe || this.fieldsByName.has(name),
        `${Class.name} names "${name}" as a position or group, but has no such member with an initial value`,
      );
    }
    for (const { method, field } of this.listeners) {
      requireArgument(
        this.fieldsByName.has(field),
        `${Class.name}.${method} is @OnChanged("${field}"), which is not a replicated field`,
      );
    }
    if (!input) return;
    const where = `${Class.name}.${input.name} is an @Input, so`;
    requireArgument(!this.fieldsByName.has(input.name), `${where} it cannot also replicate`);
    requireArgument(!this.isShared, `${where} the world must have authority`);
    const misfit = input.type.write(Reflect.get(probe, input.name), input.type.emptyCells(), 0, NO_SCOPE);
    if (misfit) throw new TypeError(`${where} it needs a neutral initial value: ${misfit.describe("it")}`);
  }
}

const META_MEMBER: Member = {
  name: "net",
  index: -1,
  type: META_TYPE,
  to: undefined,
  sync: {},
  form: "field",
  initial: NO_META,
};

function buildProbe(Class: AnyClass): object {
  try {
    return new (Class as new () => object)();
  } catch (cause) {
    throw new TypeError(`${Class.name} must be constructible with no arguments: ${String(cause)}`, { cause });
  }
}

function mergeOptions(levels: readonly Level[]): SynchronizedOptions {
  const merged: Record<string, unknown> = {};
  for (const { declarations } of levels) {
    const given = Object.entries(declarations.options ?? {}).filter(([, value]) => value !== undefined);
    if (declarations.options?.frequency !== undefined) merged.unit = undefined;
    Object.assign(merged, Object.fromEntries(given));
  }
  return merged;
}

const blueprints = new WeakMap<AnyClass, Blueprint>();

export function blueprintOf(Class: AnyClass): Blueprint {
  if (!blueprints.has(Class)) blueprints.set(Class, new Blueprint(Class));
  return blueprints.get(Class)!;
}
