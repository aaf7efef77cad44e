import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import { IS_WORD, type Table } from "../state/table.js";
import { type Coding, MAX_CODED_COLUMNS } from "./coding.js";
import { difference, differenceBits } from "./word-codec.js";

const SAMPLES = 256;
/** What a step costs in a record beside its code, roughly: its column, and a share of the record's place. */
const INDEX_BITS = 7;

/** The groups with changes in section 0. Any others are private, and must have no say in a coding. */
export function countPublicGroups({ journal: { entries, length }, blueprint }: Table, limit: number): number {
  const { end } = blueprint.sections[0];
  let count = 0;
  for (let group = 0; group < length && count < limit; group = entries[group + 1])
    count += +(entries[group + GROUP_HEADER] < end);
  return count;
}

/** Makes the coding suit a sample of the table's journal. */
export function tune(coding: Coding, table: Table): void {
  const { entries, length } = table.journal;
  const { columns, sections } = table.blueprint;
  const steps = new Map<number, number[]>();
  const every = Math.ceil(countPublicGroups(table, Infinity) / SAMPLES);
  let sampled = 0;
  for (let group = 0, index = 0; group < length; group = entries[group + 1]) {
    if (entries[group + GROUP_HEADER] >= sections[0].end || index++ % every !== 0) continue;
    sampled++;
    for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE) {
      const column = entries[at];
      if (column >= sections[0].end || table.handleAt[column] !== IS_WORD) continue;
      const step = difference(entries[at + 1], columns[column].bits);
      if (step !== 0 && !steps.get(column)?.push(step)) steps.set(column, [step]);
    }
  }
  coding.clear();
  for (const [column, changes] of [...steps].sort(([a], [b]) => a - b)) {
    const { bits, order } = columns[column];
    const counts = Array<number>(bits + 1).fill(0);
    for (const step of changes) counts[32 - Math.clz32(step)]++;
    let best = { width: 0, total: Infinity };
    for (let width = 0; width <= bits; width++) {
      let total = width * sampled;
      for (let size = width + 1; size <= bits; size++) {
        total += counts[size] * (INDEX_BITS + differenceBits(1 << (size - 1), bits, width || order));
      }
      if (total < best.total) best = { width, total };
    }
    if (best.width > 0 && coding.columns.length < MAX_CODED_COLUMNS) coding.add(column, best.width);
  }
}
