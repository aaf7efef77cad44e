import { malformed, ProtocolError } from "../../protocol/bits.js";
import type { Message } from "../../protocol/message.js";
import type { MirrorTable } from "../../protocol/mirror-table.js";
import { Mirror } from "../../protocol/mirror.js";
import type { Field } from "../../schema/blueprint.js";
import { allFinite, weigh } from "../../schema/cells.js";
import { ENTRY_SIZE, GROUP_HEADER } from "../../state/journal.js";
import { IS_WORD, Table } from "../../state/table.js";
import { BURST_SECONDS } from "../rate-limiter.js";
import type { Session } from "../session.js";
import type { SpawnNote } from "./client-spawns.js";

/** A client may write this many entities that it was given, beside those that it spawned. */
const MAX_GIVEN_ENTITIES = 1 << 16;
/** A small edit of a large list costs the world a pass over it. This many bytes count as one sent. */
const BYTES_PER_CHARGE = 256;

/** One row of what a client sent. */
export interface Sent {
  readonly id: number;
  readonly table: Table;
  readonly row: number;
}

export function infinityIn({ table, row }: Sent, fields: readonly Field[]): string | undefined {
  const field = fields.find((it) => !allFinite(it.type.columns, table.load(row, it)));
  return field && `${field.name} holds NaN or an infinity, which no client may send`;
}

/** What one client has sent of the entities that it writes. Its frames are like the world's own. */
export class Upstream {
  private readonly mirror: Mirror;
  private readonly weights = new Map<number, number>();
  private readonly notes = new Map<number, SpawnNote>();
  private weight = 0;
  private framesThisTick = 0;
  private lastTick = 0;

  constructor(private readonly session: Session) {
    const { catalog, settings } = session.core;
    this.mirror = new Mirror({
      messageTypes: catalog.messageTypes,
      tableAt: (index) => (catalog.types[index]?.blueprint.isShared ? new Table(catalog.types[index]) : undefined),
      maxEntities: Math.min(settings.limits.maxEntities, 1 << 21) + MAX_GIVEN_ENTITIES,
      maxMessages: settings.limits.maxMessagesPerSecond * BURST_SECONDS,
    });
  }

  /** The last tick that the client had applied when it sent this frame. */
  get seenTick(): number {
    return this.mirror.tick;
  }

  /** Far more frames have come than one tick brings. */
  get isAheadOfWorld(): boolean {
    return this.framesThisTick > 16;
  }

  read(frame: Uint8Array): Message[] {
    const { tick } = this.session.core.store;
    this.framesThisTick = tick === this.lastTick ? this.framesThisTick + 1 : 1;
    this.lastTick = tick;
    const messages = this.mirror.read(frame);
    if (this.mirror.tick > this.session.lastFrameTick) malformed("it claims a tick that it was not sent");
    for (const mirror of this.mirror.touched) this.account(mirror);
    const { spawn } = this.session.catalog.messages;
    if (this.notes.size > 0) this.notes.clear();
    return messages.filter((message) => {
      if (message.type !== spawn) return true;
      const note = spawn.open(message, this.session);
      this.notes.set(note.id, note);
      return false;
    });
  }

  /** Defined if the client means the row with this id as a spawn. */
  noteFor(id: number): SpawnNote | undefined {
    return this.notes.get(id);
  }

  /** Spawns and writes come before the frame's messages, and despawns after them. */
  apply(handleMessages: () => void): void {
    const { session, mirror } = this;
    const { clientWrites } = session.core;
    const arrivals: Sent[] = [];
    for (const { table, ids, arrivals: rows } of mirror.touched)
      rows.forEach((row) => arrivals.push({ id: ids[row], table, row }));
    if (arrivals.length > 0) clientWrites.receiveArrivals(session, arrivals);
    for (const { table, ids } of mirror.touched) {
      const { entries, length } = table.journal.groups();
      for (let group = 0; group < length; group = entries[group + 1]) {
        const fields: Field[] = [];
        for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE) {
          const field = table.blueprint.fieldAt[entries[at]];
          if (!fields.includes(field)) fields.push(field);
        }
        clientWrites.receiveWrite(session, { id: ids[entries[group]], table, row: entries[group] }, fields);
      }
    }
    handleMessages();
    for (const { ids, departures, reasons } of mirror.touched) {
      reasons.forEach(
        (reason, at) => reason === "despawned" && clientWrites.receiveDespawn(session, ids[departures.rows[at]]),
      );
    }
    mirror.settle();
  }

  private account({ table, ids, arrivals, departures }: MirrorTable): void {
    const { limiter, core } = this.session;
    limiter.charge(arrivals.length, 0);
    const rows = new Set<number>();
    arrivals.forEach((row) => rows.add(row));
    const { entries, length } = table.journal.groups();
    for (let group = 0; group < length; group = entries[group + 1]) {
      for (let at = group + GROUP_HEADER; at < entries[group + 1]; at += ENTRY_SIZE)
        if (table.handleAt[entries[at]] !== IS_WORD) rows.add(entries[group]);
    }
    for (const row of rows) {
      const weight =
        table.stride * 4 + weigh(table.handles.slice(row * table.handleStride, (row + 1) * table.handleStride));
      this.setWeight(ids[row], weight);
      limiter.charge(0, weight / BYTES_PER_CHARGE);
    }
    departures.forEach((row) => this.setWeight(ids[row], 0));
    const { maxStateBytes } = core.settings.limits;
    if (this.weight > maxStateBytes)
      throw new ProtocolError(`Its entities hold more than maxStateBytes (${maxStateBytes})`);
  }

  private setWeight(id: number, weight: number): void {
    this.weight += weight - (this.weights.get(id) ?? 0);
    if (weight === 0) this.weights.delete(id);
    else this.weights.set(id, weight);
  }
}
