import type { ClassDescription } from "../schema/blueprint.js";
import type { Description } from "../schema/field-type.js";

/** Everything that two sides must agree on. With it, a tool can read frames without the classes. */
export interface Manifest {
  readonly types: readonly (readonly [key: string, description: ClassDescription])[];
  readonly events: readonly (readonly [key: string, type: Description])[];
  readonly sceneData?: Description;
}

/** The first thing that differs between two manifests. */
export function describeMismatch(world: Manifest, replica: Manifest): string {
  const [theirs, ours] = [new Map(factsOf(world)), new Map(factsOf(replica))];
  const subjects = [...theirs.keys(), ...ours.keys()];
  const subject =
    subjects.find((it) => isClass(it) && theirs.get(it) !== ours.get(it)) ??
    subjects.find((it) => theirs.get(it) !== ours.get(it));
  if (subject === undefined) return "the layouts differ";
  return `${subject} is ${theirs.get(subject) ?? "missing"} on the world, but ${ours.get(subject) ?? "missing"} on this replica`;
}

function isClass(subject: string): boolean {
  return subject.startsWith("the class ");
}

function* factsOf({ types, events, sceneData }: Manifest): Generator<[string, string]> {
  for (const [key, { fields, rpcs, input, authority }] of types) {
    yield [`the class ${key}`, "in types"];
    for (const { name, index, type, to, computed } of fields) {
      const audience = to ? ` to ${JSON.stringify(to)}` : "";
      yield [`${key}.${name}`, `${typeText(type)} at index ${index}${audience}${computed ? " (a getter)" : ""}`];
    }
    for (const { name, args, returns, to } of rpcs) {
      yield [
        `${key}.${name}()`,
        `an RPC to ${to} of (${args.map(typeText).join(", ")}): ${returns ? typeText(returns) : "void"}`,
      ];
    }
    if (input) yield [`the @Input of ${key}`, typeText(input)];
    yield [`the authority of ${key}`, authority ?? "world"];
  }
  for (const [key, type] of events) yield [`the event ${key}`, typeText(type)];
  if (sceneData) yield ["sceneData", typeText(sceneData)];
}

function typeText([name, ...parameters]: Description): string {
  return `${name}(${JSON.stringify(parameters).slice(1, -1).replaceAll('"', "")})`;
}
