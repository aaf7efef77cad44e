import { BitWriter } from "../protocol/bits.js";
import { BlockWriter } from "../protocol/block-writer.js";
import { beginFrame, finishFrame } from "../protocol/frame-writer.js";
import type { Message } from "../protocol/message.js";
import type { Mirror } from "../protocol/mirror.js";
import { SectionEncoder } from "../protocol/section-encoder.js";
import { RowList } from "../state/rows.js";

/** What the reader of a keyframe has already: for each class, the id in each of the sender's rows. */
interface Holdings {
  readonly tick: number;
  readonly ids: readonly (ReadonlyMap<number, number> | undefined)[];
}

export const NOTHING_HELD: Holdings = { tick: 0, ids: [] };

function listOf(rows: readonly number[]): RowList {
  const list = new RowList();
  for (const row of rows) list.push(row);
  return list;
}

export function holdingsOf({ tick, tables }: Mirror): Holdings {
  return {
    tick,
    ids: Array.from(tables, (it) => it && new Map(it.mappedRows().map((row) => [it.wireRows[row], it.ids[row]]))),
  };
}

/** One ordinary frame that takes a reader from what it holds to what a mirror holds. What is gone despawns, unless it `isHidden`. */
export function keyframe(
  mirror: Mirror,
  held: Holdings,
  messages: readonly Message[],
  isHidden: (id: number) => boolean = () => false,
): Uint8Array {
  const out = new BitWriter();
  const writer = new BlockWriter(out);
  beginFrame(out, mirror.tick - held.tick);
  for (let index = 0; index < Math.max(mirror.tables.length, held.ids.length); index++) {
    const source = mirror.tableAt(index);
    const { table, ids, wireRows } = source;
    const rows = source.mappedRows();
    const isKept = (row: number) => held.ids[index]?.get(wireRows[row]) === ids[row];
    const kept = new Set(rows.filter(isKept).map((row) => wireRows[row]));
    const lists = (chosen: number[]) => [listOf(chosen), listOf(chosen.map((row) => wireRows[row]))] as const;
    const gone = [...(held.ids[index] ?? [])].filter(([wireRow]) => !kept.has(wireRow));
    for (const reason of ["despawned", "hidden"] as const) {
      const dropped = gone.filter(([, id]) => isHidden(id) === (reason === "hidden"));
      writer.drop(index, reason, listOf(dropped.map(([wireRow]) => wireRow)));
    }
    const encoders = table.blueprint.sections.map((section, at) => new SectionEncoder(table, section, at));
    const [spawned, spawnedOnWire] = lists(rows.filter((row) => !isKept(row)));
    writer.spawn(encoders[0], spawned, (row) => ids[row], spawnedOnWire);
    for (const encoder of encoders) {
      writer.state(
        encoder,
        ...lists(rows.filter((row) => (encoder.index === 0 ? isKept(row) : source.holds(row, encoder.index)))),
      );
    }
    for (const encoder of encoders) {
      writer.revoke(encoder, lists(rows.filter((row) => isKept(row) && !source.holds(row, encoder.index)))[1]);
    }
  }
  return finishFrame(out, messages).toBytes();
}
