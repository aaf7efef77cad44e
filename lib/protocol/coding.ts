import type { Section } from "../schema/blueprint.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import { IS_WORD, type Table } from "../state/table.js";
import { type BitReader, type BitWriter, malformed } from "./bits.js";
import { difference, differenceBits } from "./word-codec.js";

/**
 * How a block's records are coded: (column, order) for each word that changes in most of them.
 * Such a word is in every record, and needs no index. The columns ascend.
 */
export type Coding = readonly number[];

export const PLAIN_CODING: Coding = [];

const ORDER_BITS = 6;
const SAMPLES = 64;
/** What naming a column costs a record, roughly. */
const INDEX_BITS = 3;

export function writeCoding(writer: BitWriter, { first }: Section, coding: Coding): void {
  writer.golomb(coding.length / 2, 0);
  for (let i = 0, next = first; i < coding.length; next = coding[i] + 1, i += 2) {
    writer.golomb(coding[i] - next, 0);
    writer.write(coding[i + 1], ORDER_BITS);
  }
}

export function readCoding(reader: BitReader, table: Table, { first, end }: Section): Coding {
  const coding: number[] = [];
  for (let count = reader.golomb(0), next = first; count > 0; count--) {
    const column = next + reader.bounded(0, end - next - 1, "a column");
    if (table.handleAt[column] !== IS_WORD) malformed("a string or list is coded as a word");
    coding.push(column, reader.read(ORDER_BITS));
    next = column + 1;
  }
  return coding;
}

/** The coding that suits a sample of the journal, which has about `groupCount` groups. */
export function tuneCoding(table: Table, { first, end }: Section, groupCount: number): Coding {
  const { entries, length } = table.journal;
  const { columns } = table.blueprint;
  const steps = new Map<number, number[]>();
  const every = Math.ceil(groupCount / SAMPLES);
  let sampled = 0;
  for (let group = 0, index = 0; group < length; group = entries[group + 1], index++) {
    if (index % every !== 0) continue;
    sampled++;
    for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE) {
      const column = entries[at];
      if (column < first || column >= end || table.handleAt[column] !== IS_WORD) continue;
      const step = difference(entries[at + 1], table.get(entries[group], column) as number, columns[column].bits);
      if (step !== 0 && !steps.get(column)?.push(step)) steps.set(column, [step]);
    }
  }
  const coding: number[] = [];
  for (const [column, changes] of [...steps].sort(([a], [b]) => a - b)) {
    const { bits, order: usual } = columns[column];
    const cost = (order: number) => changes.reduce((sum, step) => sum + differenceBits(step, bits, order), 0);
    const typical = Math.round(changes.reduce((sum, step) => sum + 32 - Math.clz32(step), 0) / changes.length);
    let best = cost(usual) + changes.length * INDEX_BITS;
    let bestOrder = -1;
    for (const order of [typical - 1, typical, typical + 1, bits]) {
      // Order 0 cannot code the largest step of a 32-bit word.
      const usable = Math.min(bits, Math.max(order, bits >> 5));
      const total = cost(usable) + (sampled - changes.length) * differenceBits(0, bits, usable);
      if (total < best) [best, bestOrder] = [total, usable];
    }
    if (bestOrder >= 0) coding.push(column, bestOrder);
  }
  return coding;
}
