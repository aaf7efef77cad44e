import type { Message } from "../../protocol/message.js";
import { weigh } from "../../schema/cells.js";
import { collectRefs } from "../../schema/types/ref.js";
import type { Entity } from "../../state/entity.js";
import type { Store } from "../../state/store.js";
import type { View } from "../view.js";

const MAX_BACKLOG_BYTES = 8 << 20;
/** What keeping a message costs beside its cells. */
const MESSAGE_OVERHEAD = 100;

/** The messages that wait for one peer's next frame. */
export class Outbox {
  /** More has piled up than a peer may have waiting. */
  isOverflowing = false;
  private messages: Message[] = [];
  private weighed = 0;
  private bytes = 0;
  private readonly subjects = new Set<Entity>();
  private hasUrgentRows = false;
  private readonly milestones: Message[] = [];
  private hasNewMilestone = false;

  constructor(private readonly store: Store) {}

  get isCatchingUp(): boolean {
    return this.milestones.length > 0;
  }

  /** The state of `subject`, and of what the message refers to, goes in the same frame, whatever the budget. */
  push(message: Message, subject?: Entity): void {
    this.messages.push(message);
    if (subject) this.subjects.add(subject);
    if (message.type.refs.length === 0) return;
    const ids = new Set<number>();
    collectRefs(message.type.refs, message.cells, 0, ids);
    for (const id of ids) {
      const target = this.store.find(id);
      if (target) this.subjects.add(target);
    }
  }

  /** Sends a message once everything that the peer can see now has been sent. */
  pushWhenCaughtUp(message: Message): void {
    this.milestones.push(message);
    this.hasNewMilestone = true;
  }

  /** Call when messages stay past the frame that they were meant for. */
  checkBacklog(): void {
    const { messages } = this;
    while (this.weighed < messages.length) this.bytes += weigh(messages[this.weighed++].cells) + MESSAGE_OVERHEAD;
    this.isOverflowing ||= this.bytes > MAX_BACKLOG_BYTES;
  }

  take(views: readonly View[]): Message[] {
    if (this.messages.length === 0) return [];
    const { messages, subjects } = this;
    if (subjects.size > 0) {
      for (const { net } of subjects) if (net.row >= 0) views[net.table.type.index].urgent.add(net.row);
      subjects.clear();
      this.hasUrgentRows = true;
    }
    this.messages = [];
    this.weighed = this.bytes = 0;
    return messages;
  }

  /** Call once the frame's rows are chosen. */
  takeMilestones(views: readonly View[], messages: Message[]): void {
    if (this.milestones.length === 0) return;
    for (const { awaited, deferred } of views) {
      if (this.hasNewMilestone) awaited.copy(deferred);
      else awaited.keepOnly(deferred);
    }
    this.hasNewMilestone = false;
    if (views.every(({ awaited }) => awaited.isEmpty())) messages.push(...this.milestones.splice(0));
  }

  clearUrgent(views: readonly View[]): void {
    if (this.hasUrgentRows) for (const { urgent } of views) urgent.clear();
    this.hasUrgentRows = false;
  }
}
