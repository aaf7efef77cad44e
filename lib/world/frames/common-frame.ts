import { type BitWriter, Slab } from "../../protocol/bits.js";
import type { Session } from "../session.js";

/** The frame that is written once for all the peers that keep up. */
export class CommonFrame {
  private readonly receivers: (Session | undefined)[] = [];
  private count = 0;
  private lastCount = 0;
  private hasNewReceiver = false;
  private slab = new Slab();

  get isWritten(): boolean {
    return this.count > 0;
  }

  add(session: Session, tick: number): void {
    this.hasNewReceiver ||= session.lastCommonTick !== tick - 1;
    session.lastCommonTick = tick;
    this.receivers[this.count++] = session;
  }

  /** Leaves the frame in each receiver's `nextFrame`. */
  handOut(writer: BitWriter): void {
    const { receivers, count } = this;
    // A peer can reach the whole slab, so it must hold no frame that one of them did not get.
    if (this.hasNewReceiver || count !== this.lastCount) this.slab = new Slab();
    const frame = count > 0 ? writer.toBytes(this.slab) : undefined;
    for (let i = 0; i < count; i++) {
      receivers[i]!.nextFrame = frame;
      receivers[i] = undefined;
    }
    this.lastCount = count;
    this.count = 0;
    this.hasNewReceiver = false;
  }
}
