import { FieldType, isObject, show } from "./field-type.js";
import { type Rate, type RpcOptions, type SyncedOptions, SyncUnit } from "./options.js";

type Rule = readonly [holds: (value: unknown) => boolean, expected: string];
export type Rules = Readonly<Record<string, Rule>>;

export const FLAG: Rule = [(value) => typeof value === "boolean", "true or false"];
export const POSITIVE: Rule = [
  (value) => typeof value === "number" && value > 0 && value < Infinity,
  "a number above 0",
];
const TYPE: Rule = [(value) => value instanceof FieldType, "a field type, such as t.int32()"];
const AUDIENCE: Rule = [
  (value) => value === "owner" || (isObject(value) && typeof value.group === "string"),
  '"owner" or { group: "member" }',
];

function oneOf(...values: string[]): Rule {
  return [(value) => values.includes(value as string), `one of ${values.map(show).join(", ")}`];
}

const RATE: Rules = { frequency: POSITIVE, unit: oneOf(...Object.values(SyncUnit)) };

export const SYNCHRONIZED_RULES: Rules = {
  ...RATE,
  manual: FLAG,
  position: [
    (value) => typeof value === "string" || (Array.isArray(value) && [2, 3].includes(value.length)),
    "the name of a vector, or two or three names",
  ],
  to: AUDIENCE,
  priority: POSITIVE,
  authority: [
    (value) => value === "world" || (isObject(value) && "install" in value),
    '"world", or ownerAuthority from tickwire',
  ],
  onOwnerLeft: oneOf("despawn", "orphan", "handOver"),
  takeover: oneOf("nobody", "released", "anyone", "master"),
  persistent: FLAG,
  rewind: FLAG,
};

export const NETWORKED_RULES: Rules = { type: TYPE, to: AUDIENCE };

/** The first thing wrong with these options, as the end of a sentence. */
export function optionsProblem(options: object, rules: Rules): string | undefined {
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) {
      return `has no option "${name}": the options are ${Object.keys(rules).join(", ")}`;
    }
    const [holds, expected] = rules[name];
    if (value !== undefined && !holds(value)) {
      return `has ${name} ${show(value)}, which must be ${expected}`;
    }
  }
  const { frequency, unit } = options as Rate;
  return unit && frequency === undefined ? "has a unit but no frequency" : undefined;
}

export function rateProblem(rate: Rate): string | undefined {
  return optionsProblem(rate, RATE);
}

export function syncedProblem(index: number, options: SyncedOptions): string | undefined {
  if (!Number.isInteger(index) || index < 0) {
    return `has the index ${show(index)}: write @Synced(0), with a whole number from 0`;
  }
  const chosen = (["syncAlways", "oneTime", "frequency", "manual"] as const).filter((name) => options[name]);
  const isCompatible = chosen.length < 2 || chosen.join() === "frequency,manual";
  return (
    optionsProblem(options, { ...RATE, syncAlways: FLAG, oneTime: FLAG, manual: FLAG }) ??
    (isCompatible ? undefined : `cannot be both ${chosen[0]} and ${chosen[1]}`)
  );
}

export function rpcProblem(options: RpcOptions): string | undefined {
  if (options.to === "observers" && options.returns) return "goes to observers, so it cannot return a value";
  if (options.from && (options.to ?? "authority") !== "authority") {
    return `goes to ${options.to}, so only the authority calls it: remove "from"`;
  }
  return optionsProblem(options, {
    args: [(value) => Array.isArray(value) && value.every(TYPE[0]), "an array of field types"],
    returns: TYPE,
    to: oneOf("authority", "owner", "observers"),
    from: oneOf("owner", "anyone"),
  });
}
