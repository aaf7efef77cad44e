import type { Section } from "../schema/blueprint.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../state/journal.js";
import { IS_WORD, type Table } from "../state/table.js";
import { type BitReader, type BitWriter, malformed } from "./bits.js";
import { difference, differenceBits } from "./word-codec.js";

/**
 * How a block's records are coded. It lists the words that change in most of them: such a word has
 * a field of fixed width in every record, and needs no index. Each entry packs a column, its bits
 * and that width. The columns ascend.
 */
export type Coding = readonly number[];

export const PLAIN_CODING: Coding = [];

export const COLUMN_SHIFT = 12;
export const BITS_SHIFT = 6;
export const CODED_MASK = 63;

const pack = (column: number, bits: number, width: number): number =>
  (column << COLUMN_SHIFT) | (bits << BITS_SHIFT) | width;

const WIDTH_BITS = 5;
const SAMPLES = 256;
/** What naming a column costs a record, roughly. */
const INDEX_BITS = 4;

export function writeCoding(writer: BitWriter, { first }: Section, coding: Coding): void {
  writer.golomb(coding.length, 0);
  let next = first;
  for (const coded of coding) {
    writer.golomb((coded >> COLUMN_SHIFT) - next, 0);
    writer.write((coded & CODED_MASK) - 1, WIDTH_BITS);
    next = (coded >> COLUMN_SHIFT) + 1;
  }
}

export function readCoding(reader: BitReader, table: Table, { first, end }: Section): Coding {
  const coding: number[] = [];
  for (let count = reader.golomb(0), next = first; count > 0; count--) {
    const column = next + reader.bounded(0, end - next - 1, "a column");
    if (table.handleAt[column] !== IS_WORD) malformed("a string or list is coded as a word");
    coding.push(pack(column, table.blueprint.columns[column].bits, reader.read(WIDTH_BITS) + 1));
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
      const step = difference(entries[at + 1], columns[column].bits);
      if (step !== 0 && !steps.get(column)?.push(step)) steps.set(column, [step]);
    }
  }
  const coding: number[] = [];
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
    if (best.width > 0) coding.push(pack(column, bits, best.width));
  }
  return coding;
}
