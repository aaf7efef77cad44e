import { BitWriter } from "../../protocol/bits.js";
import { BlockWriter } from "../../protocol/block-writer.js";
import { beginFrame, finishFrame } from "../../protocol/frame-writer.js";
import type { Message } from "../../protocol/message.js";
import type { WorldCore } from "../core.js";
import type { Session } from "../session.js";
import { CommonFrame } from "./common-frame.js";
import { Plan } from "./plan.js";
import { Triage } from "./triage.js";

/** A backlog of up to this many records is simply sent. */
const SMALL_BACKLOG = 128;
/** What catching up may cost in one tick, so that a large join does not hold up the other peers. */
const CATCH_UP_BYTES_PER_PEER = 256 << 10;
const CATCH_UP_BYTES_PER_TICK = 1 << 20;
/** What cannot wait is charged to a budget only up to this share, so that the rest still moves. */
const MAX_REQUIRED_SHARE = 0.9;

const ownWriter = new BitWriter();
const commonWriter = new BitWriter();

/** Makes each peer's frame from the tick's records. */
export class Assembler {
  private readonly plans: readonly Plan[];
  private triage: Triage | undefined;
  private readonly common = new CommonFrame();
  private catchUpBytes = 0;

  constructor(private readonly core: WorldCore) {
    this.plans = core.tables.map((table) => new Plan(table));
  }

  /** Leaves each session's frame in its `nextFrame`, unless it cannot take one now. */
  assemble(sessions: readonly Session[]): void {
    const { tick } = this.core.store;
    this.catchUpBytes = CATCH_UP_BYTES_PER_TICK;
    // Peers take turns at being first to the catch-up allowance.
    for (let i = 0; i < sessions.length; i++) {
      const session = sessions[(i + tick) % sessions.length];
      if (session.isHeld || session.channel.isCongested) this.skip(session);
      else this.makeFrame(session, tick);
    }
    this.common.handOut(commonWriter);
    // One that goes unused must still give up what a join grew it to.
    ownWriter.clear();
    commonWriter.clear();
  }

  private skip(session: Session): void {
    for (const plan of this.plans) plan.skip(session.views[plan.source.index]);
    session.outbox.checkBacklog();
  }

  private makeFrame(session: Session, tick: number): void {
    const { plans, common } = this;
    const { views, outbox } = session;
    const messages = this.core.messagesFor(session);
    let backlog = 0;
    for (const plan of plans) {
      plan.make(views[plan.source.index], tick);
      backlog += plan.backlog;
    }
    const hasBudget = session.budget < Infinity;
    const isTrimmed = hasBudget || backlog > SMALL_BACKLOG || session.wasTrimmed;
    const rankedBytes = isTrimmed ? this.trim(session, tick, hasBudget) : 0;
    session.wasTrimmed = isTrimmed && views.some(({ deferred }) => !deferred.isEmpty());
    outbox.takeMilestones(views, messages);
    const isCommon = messages.length === 0 && session.lastFrameTick === tick - 1 && plans.every(isCommonPlan);
    const out = isCommon ? commonWriter : ownWriter;
    if (!isCommon || !common.isWritten) this.write(out, tick - session.lastFrameTick, messages);
    if (isCommon) common.add(session, tick);
    else session.nextFrame = out.toBytes(session.slab);
    for (const plan of plans) {
      plan.commit(session.wasTrimmed);
      plan.source.bits += isCommon ? plan.commonBits : plan.ownBits;
    }
    outbox.clearUrgent(views);
    session.lastFrameTick = tick;
    if (hasBudget) session.credit -= rankedBytes + this.requiredCharge(session, out.byteLength - rankedBytes);
  }

  private trim(session: Session, tick: number, hasBudget: boolean): number {
    const refill = session.budget / this.core.store.tickRate;
    if (hasBudget) session.credit = Math.min(session.credit + refill, refill);
    this.triage ??= new Triage(this.plans, this.core.families);
    const bytes = this.triage.trim(session, tick, hasBudget, (required) =>
      hasBudget
        ? session.credit - this.requiredCharge(session, required)
        : Math.min(CATCH_UP_BYTES_PER_PEER, this.catchUpBytes),
    );
    if (!hasBudget) this.catchUpBytes -= bytes;
    return bytes;
  }

  private requiredCharge({ budget }: Session, bytes: number): number {
    return Math.min(bytes, (MAX_REQUIRED_SHARE * budget) / this.core.store.tickRate);
  }

  private write(out: BitWriter, ticks: number, messages: readonly Message[]): void {
    beginFrame(out, ticks);
    const blocks = new BlockWriter(out);
    for (const plan of this.plans) {
      const start = out.length;
      plan.write(blocks);
      if (out === ownWriter) plan.ownBits = out.length - start;
      else plan.commonBits = out.length - start;
    }
    finishFrame(out, messages);
  }
}

function isCommonPlan({ isCommon }: Plan): boolean {
  return isCommon;
}
