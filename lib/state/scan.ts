import type { Blueprint, Field } from "../schema/blueprint.js";
import type { Cell } from "../schema/cells.js";
import { chunked, flatten, isQuickToMatch, matches } from "../schema/comparisons.js";
import { NO_EDIT } from "../schema/field-type.js";
import { Generator } from "../schema/generator.js";
import type { Capture } from "./capture.js";
import { cellSource } from "./cell-source.js";
import { ENTRY_SIZE, GROUP_HEADER } from "./journal.js";
import type { Table } from "./table.js";

/** Captures the rows in `syncing`, and hands those in `special` back to `Capture.captureRow`. */
export type Scan = (capture: Capture, table: Table, syncing: Int32Array, special: Int32Array) => void;

const scans = new WeakMap<Blueprint, Scan | undefined>();

export function scanOf(blueprint: Blueprint): Scan | undefined {
  if (!scans.has(blueprint)) scans.set(blueprint, generate(blueprint));
  return scans.get(blueprint);
}

// The journal's length lives in `n`, and goes back to the journal around each call out.
function callOut(call: string): string {
  return `{ journal.length = n; ${call}; n = journal.length; }`;
}

function generate(blueprint: Blueprint): Scan | undefined {
  const code = new Generator();
  const [first = [], ...others] = chunked(blueprint.stateFields.filter(({ sync }) => !sync.oneTime && !sync.manual));
  const calls = others.map((fields) => `n = ${code.constant(generatePart(blueprint, fields))}(${PART_PARAMETERS});`);
  const body = `
    const { words, handles, entities, journal } = table;
    let n = journal.length | 0;
    for (let i = 0, count = table.rowWords; i < count; i++) {
      const specials = special[i], last = (i << 5) | 31;
      let bits = syncing[i] | specials;
      if (bits === 0) continue;
      journal.length = n;
      const entries = journal.reserve(32);
      do {
        const bit = bits & -bits, row = (last - Math.clz32(bit)) | 0;
        bits ^= bit;
        const entity = entities[row], at = Math.imul(row, ${blueprint.stride}), group = n;
        n = (n + ${GROUP_HEADER}) | 0;
        if ((specials & bit) !== 0) ${callOut("capture.captureRow(row)")}
        else { ${first.map((field) => compare(code, blueprint, field)).join("\n")}
          ${calls.join("\n")} }
        if (n === ((group + ${GROUP_HEADER}) | 0)) n = group;
        else { entries[group] = row; entries[group + 1] = n; }
      } while (bits !== 0);
    }
    journal.length = n;`;
  return code.compile("capture, table, syncing, special", body) as Scan | undefined;
}

const PART_PARAMETERS = "capture, journal, words, handles, entries, entity, row, at, n";

function generatePart(blueprint: Blueprint, fields: readonly Field[]): unknown {
  const code = new Generator();
  return code.compile(
    PART_PARAMETERS,
    `${fields.map((field) => compare(code, blueprint, field)).join("\n")} return n;`,
  );
}

const element: Cell[] = [];

/** For a value that is not flat. It passes over one that has not changed, and takes one edit of a collection itself. */
function compareWhole(
  code: Generator,
  field: Field,
  value: string,
  cellAt: (column: number) => string,
  general: string,
): string {
  const { type, form, firstColumn } = field;
  // The general way reads the value again, and a getter may be dear.
  if (form !== "field") return general;
  const loops = type.loops?.();
  if (!loops) {
    const isSame = matches(code, type, value, (offset) => cellAt(firstColumn + offset));
    return isSame ? `try { if (!(${isSame})) ${general} } catch ${general}` : general;
  }
  const edit = callOut(`capture.table.editList(row, ${firstColumn}, edited, ${code.constant(element)})`);
  return `try {
    const edited = ${code.constant(loops.findEdit)}(${value}, ${cellAt(firstColumn)}, ${code.constant(element)});
    if (edited >= 0) ${edit} else if (edited !== ${NO_EDIT}) ${general}
  } catch ${general}`;
}

/** Moves words itself. A changed string, a bad value or a getter that throws goes the general way. */
function compare(code: Generator, blueprint: Blueprint, field: Field): string {
  const { columns } = blueprint;
  const general = callOut(`capture.captureIfDue(row, ${code.constant(field)})`);
  if (field.sync.frequency || field.sync.syncAlways) return general;
  const value = code.property("entity", field.name);
  const cellAt = (column: number) => cellSource(blueprint, column);
  const flat = flatten(code, field.type, value);
  if (!flat) return compareWhole(code, field, value, cellAt, general);
  const isSame = isQuickToMatch(field.type) && matches(code, field.type, value, () => cellAt(field.firstColumn));
  const tests = [flat.test];
  const moves: string[] = [];
  flat.cells.forEach((cell, offset) => {
    const column = field.firstColumn + offset;
    if (columns[column].kind === "word") {
      moves.push(`{
        const word = ${cell}, change = (word - ${cellAt(column)}) | 0;
        if (change !== 0) {
          ${cellAt(column)} = word; entries[n] = ${column}; entries[n + 1] = change; n = (n + ${ENTRY_SIZE}) | 0;
        }
      }`);
    } else {
      tests.push(`${cell} === ${cellAt(column)}`);
    }
  });
  return `try { ${isSame ? `if (${isSame}); else` : ""} if (${tests.join(" && ")}) { ${moves.join(" ")} } else ${general} } catch ${general}`;
}
