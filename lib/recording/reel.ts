import type { Catalog } from "../protocol/catalog.js";
import type { Message } from "../protocol/message.js";
import { Mirror } from "../protocol/mirror.js";
import { NO_SCOPE } from "../schema/field-type.js";
import { isKeyedId } from "../state/ids.js";
import { MAX_ROWS, Table } from "../state/table.js";
import { keyframe, NOTHING_HELD } from "./keyframe.js";

/** A file sets its own layouts, so this is what bounds the memory that it can ask for. */
const MAX_CELLS = 1 << 24;
/** A bookmark is kept once the frames since the last are this many times its size. */
const BOOKMARK_SPACING = 4;
const MIN_BOOKMARK_GAP_BYTES = 16 << 10;

/** Reads a recording's frames into tables, with no entities, and can go back. */
export class Reel {
  readonly mirror: Mirror;
  /** How many frames have been read. */
  position = 0;
  /** The messages so far that still hold. The scene's, if there is one, is first. */
  standing: Message[] = [];
  sceneSequence = 0;
  /** The calls and events of the first frame, where a playback starts. */
  opening: Message[] = [];
  private readonly bookmarks: { readonly position: number; readonly frame: Uint8Array }[] = [];
  private bytesSinceBookmark = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly frames: readonly Uint8Array[],
  ) {
    const { types, messageTypes } = catalog;
    const widest = Math.max(1, ...types.map(({ blueprint }) => blueprint.columns.length));
    this.mirror = new Mirror({
      messageTypes,
      tableAt: (index) => types[index] && new Table(types[index]),
      maxEntities: Math.min(MAX_ROWS, Math.floor(MAX_CELLS / widest)),
      maxRow: MAX_ROWS,
    });
  }

  readNext(): void {
    const messages = this.read(this.frames[this.position]);
    if (this.position++ > 0) return;
    const { events, procedures } = this.catalog;
    const types = new Set<unknown>([...events.values(), ...procedures.map(({ call }) => call)]);
    this.opening = messages.filter(({ type }) => types.has(type));
  }

  /** The scene objects that have been destroyed so far. */
  destroyedIds(): Set<number> {
    const { destroyed } = this.catalog.messages;
    return new Set(this.standing.flatMap((it) => (it.type === destroyed ? destroyed.open(it, NO_SCOPE) : [])));
  }

  moveTo(position: number): void {
    const bookmark = this.bookmarks.findLast((it) => it.position <= position);
    if (position < this.position || (bookmark && bookmark.position > this.position)) {
      this.mirror.clear();
      this.standing = [];
      this.sceneSequence = 0;
      this.position = bookmark?.position ?? 0;
      if (bookmark) this.read(bookmark.frame);
    }
    while (this.position < position) {
      this.readNext();
      this.considerBookmark();
    }
  }

  private read(frame: Uint8Array): Message[] {
    const { master, scene, destroyed, sceneSent } = this.catalog.messages;
    const messages = this.mirror.read(frame);
    for (const message of messages) {
      const { type } = message;
      if (type === scene) {
        this.sceneSequence = scene.open(message, NO_SCOPE).sequence;
        this.standing = [message, ...this.standing.filter((it) => it.type === master)];
      }
      if (type === master || type === sceneSent) this.standing = this.standing.filter((it) => it.type !== type);
      if (type === master || type === sceneSent || type === destroyed) this.standing.push(message);
    }
    const destroyedIds = this.mirror.touched.flatMap(({ ids, departures, reasons }) =>
      reasons.flatMap((reason, at) => (reason === "despawned" ? ids[departures.rows[at]] : [])).filter(isKeyedId),
    );
    if (destroyedIds.length > 0) this.standing.push(destroyed.create(destroyedIds));
    this.mirror.settle();
    return messages;
  }

  private considerBookmark(): void {
    const { position } = this;
    const last = this.bookmarks.at(-1);
    if (last && position <= last.position) return;
    this.bytesSinceBookmark += this.frames[position - 1].length;
    if (this.bytesSinceBookmark < Math.max(MIN_BOOKMARK_GAP_BYTES, BOOKMARK_SPACING * (last?.frame.length ?? 0)))
      return;
    this.bookmarks.push({ position, frame: keyframe(this.mirror, NOTHING_HELD, this.standing) });
    this.bytesSinceBookmark = 0;
  }
}
