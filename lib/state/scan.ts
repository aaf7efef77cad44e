import type { Blueprint, Field } from "../schema/blueprint.js";
import { Generator } from "../schema/generator.js";
import type { Capture } from "./capture.js";
import { ENTRY_SIZE, GROUP_HEADER } from "./journal.js";
import type { Table } from "./table.js";

/** Captures the rows in `visited`, handing those in `special` back to `Capture.captureRow`. */
export type Scan = (capture: Capture, table: Table, visited: Int32Array, special: Int32Array) => void;

const scans = new WeakMap<Blueprint, Scan | undefined>();

export function scanOf(blueprint: Blueprint): Scan | undefined {
  if (!scans.has(blueprint)) scans.set(blueprint, generate(blueprint));
  return scans.get(blueprint);
}

// The journal's length lives in `n`, and goes back to the journal around each call out.
function callOut(call: string): string {
  return `{ journal.length = n; capture.${call}; n = journal.length; }`;
}

function generate(blueprint: Blueprint): Scan | undefined {
  const code = new Generator();
  const compared = blueprint.stateFields.filter(({ sync }) => !sync.oneTime && !sync.manual);
  const body = `
    const { words, handles, entities, journal, stride, handleStride } = table;
    let entries = journal.reserve(), n = journal.length;
    for (let i = 0, count = table.rowWords; i < count; i++) {
      for (let bits = visited[i]; bits !== 0; bits &= bits - 1) {
        const bit = bits & -bits, row = (i << 5) + 31 - Math.clz32(bit);
        if (n + journal.groupSize > entries.length) { journal.length = n; entries = journal.reserve(); }
        const entity = entities[row], at = row * stride, group = n;
        n += ${GROUP_HEADER};
        if ((special[i] & bit) !== 0) ${callOut("captureRow(row)")}
        else { ${compared.map((field) => compare(code, blueprint, field)).join("\n")} }
        if (n === group + ${GROUP_HEADER}) n = group;
        else { entries[group] = row; entries[group + 1] = n; }
      }
    }
    journal.length = n;`;
  return code.compile("capture, table, visited, special", body) as Scan | undefined;
}

/** Moves words itself. A changed string, a bad value or a getter that throws goes the general way. */
function compare(code: Generator, { columns }: Blueprint, field: Field): string {
  const general = callOut(`captureIfDue(row, ${code.constant(field)})`);
  const isTimed = field.sync.frequency || field.sync.syncAlways;
  const flat = isTimed ? undefined : code.flatten(field.type, code.property("entity", field.name));
  if (!flat) return general;
  const tests = [flat.test];
  const moves: string[] = [];
  flat.cells.forEach((cell, offset) => {
    const column = field.firstColumn + offset;
    if (columns[column].kind === "word") {
      moves.push(`{
        const word = ${cell}, previous = words[at + ${column}];
        if (word !== previous) {
          words[at + ${column}] = word; entries[n] = ${column}; entries[n + 1] = previous; n += ${ENTRY_SIZE};
        }
      }`);
    } else {
      const slot = columns.slice(0, column).filter(({ kind }) => kind !== "word").length;
      tests.push(`${cell} === handles[row * handleStride + ${slot}]`);
    }
  });
  return `try { if (${tests.join(" && ")}) { ${moves.join(" ")} } else ${general} } catch ${general}`;
}
