import type { Message } from "../protocol/message.js";
import { encodeText } from "../protocol/text-codec.js";
import type { ReplicaObserver } from "../replica/core.js";
import type { Replica } from "../replica/replica.js";
import { encodePrefix, encodeRecord, type Header } from "./file-format.js";
import { keyframe, NOTHING_HELD } from "./keyframe.js";

export interface RecorderOptions {
  /** Gets the file piece by piece, to save as it grows. The recorder then keeps none of it. */
  readonly write?: (bytes: Uint8Array) => unknown;
}

/** Records what a replica receives, from now until `stop` or the end of its connection. */
export class Recorder {
  readonly #replica: Replica;
  readonly #write: (bytes: Uint8Array) => unknown;
  readonly #pieces: Uint8Array[] = [];
  #state: "waiting" | "recording" | "ended" = "waiting";

  readonly #observer: ReplicaObserver = {
    beforeFrame: () => this.#begin(),
    onFrame: (frame) => this.#add(encodeRecord(frame)),
    onClosed: () => this.#state === "recording" && this.#end(),
  };

  constructor(replica: Replica, { write }: RecorderOptions = {}) {
    this.#replica = replica;
    this.#write = write ?? ((bytes) => this.#pieces.push(bytes));
    // Between frames, when the replica's tables hold a whole tick.
    replica.core.run(() => {
      if (this.#state === "ended") return;
      replica.core.observers.add(this.#observer);
      if (replica.peerId !== undefined) this.#begin();
    });
  }

  /** Ends the recording, and returns the file. That is empty if `write` had it, or nothing connected. */
  stop(): Uint8Array<ArrayBuffer> {
    this.#end();
    const file = new Uint8Array(this.#pieces.reduce((sum, { length }) => sum + length, 0));
    this.#pieces.reduce((at, piece) => (file.set(piece, at), at + piece.length), 0);
    return file;
  }

  #begin(): void {
    if (this.#state !== "waiting") return;
    const { catalog, connection, mirror } = this.#replica.core;
    const { peerId, tickRate, periods } = connection.welcome!;
    const header: Header = { manifest: catalog.manifest, peerId, tickRate, periods };
    this.#state = "recording";
    this.#add(encodePrefix());
    this.#add(encodeRecord(encodeText(JSON.stringify(header))));
    if (mirror.tick > 0) this.#add(encodeRecord(keyframe(mirror, NOTHING_HELD, this.#standingMessages())));
  }

  /** What earlier frames said that still holds. */
  #standingMessages(): Message[] {
    const { catalog, scene: state, store } = this.#replica.core;
    const { master, scene, destroyed, sceneSent } = catalog.messages;
    const messages = [master.create(store.masterIds.value ?? 0)];
    if (state.sequence === 0) return messages;
    messages.push(scene.create(state.scenes.value, store), destroyed.create(state.destroyed.keys()));
    if (state.isSent.value) messages.push(sceneSent.create(state.sequence));
    return messages;
  }

  #add(bytes: Uint8Array): void {
    this.#replica.store.errors.invoke(this.#write, undefined, bytes);
  }

  #end(): void {
    if (this.#state === "recording") this.#add(encodeRecord(new Uint8Array(0)));
    this.#state = "ended";
    this.#replica.core.observers.delete(this.#observer);
  }
}
