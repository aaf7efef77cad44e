import { malformed } from "../protocol/bits.js";
import { Catalog, type Schema } from "../protocol/catalog.js";
import { Packet } from "../protocol/frame-format.js";
import { areRatesSane } from "../protocol/handshake.js";
import { decodeText } from "../protocol/text-codec.js";
import { toError } from "../state/errors.js";
import { decodeRecords, type Header, RecordingError } from "./file-format.js";
import { Reel } from "./reel.js";
import { schemaFrom } from "./schema-from-manifest.js";

const MAX_HEADER_BYTES = 1 << 20;

/** A recording that has been opened and checked. It throws a `RecordingError` for a file that is none. */
export class Recording {
  /** Classes made from the file's own layouts: `new Replica(recording.schema)` needs no game code. */
  readonly schema: Schema;
  /** Why the recording stops early, if it does. Everything up to there plays. */
  readonly problem: string | undefined;
  /** @internal */
  readonly header: Header;
  /** @internal */
  readonly hash: string;
  /** @internal */
  readonly frames: Uint8Array[];
  /** @internal The tick of each frame. */
  readonly ticks: number[] = [];

  constructor(file: Uint8Array | ArrayBuffer) {
    const { records, problem } = decodeRecords(ArrayBuffer.isView(file) ? file : new Uint8Array(file));
    if (records.length === 0) throw new RecordingError(`The recording has no header: ${problem ?? "it is empty"}`);
    let catalog: Catalog;
    try {
      this.header = parseHeader(records[0]);
      this.schema = schemaFrom(this.header.manifest);
      catalog = new Catalog(this.schema);
    } catch (cause) {
      throw new RecordingError(`The recording's header cannot be read: ${toError(cause).message}`, { cause });
    }
    this.hash = catalog.hash;
    this.frames = records.slice(1);
    const cause = this.readFrames(catalog) ?? problem;
    this.frames.length = this.ticks.length;
    this.problem = cause && `The recording ends after ${this.frames.length} whole frames: ${cause}`;
  }

  /** The id that the recorded client had. */
  get peerId(): number {
    return this.header.peerId;
  }

  get tickRate(): number {
    return this.header.tickRate;
  }

  /** In seconds. */
  get duration(): number {
    return this.ticks.length === 0 ? 0 : (this.ticks.at(-1)! - this.ticks[0]) / this.tickRate;
  }

  private readFrames(catalog: Catalog): string | undefined {
    const reel = new Reel(catalog, this.frames);
    try {
      for (const frame of this.frames) {
        if (frame[0] !== Packet.Frame) malformed("it is no frame");
        reel.readNext();
        if (reel.mirror.tick < (this.ticks.at(-1) ?? 0)) malformed("its tick goes back");
        this.ticks.push(reel.mirror.tick);
      }
      return undefined;
    } catch (error) {
      return toError(error).message;
    }
  }
}

function parseHeader(bytes: Uint8Array): Header {
  if (bytes.length > MAX_HEADER_BYTES) throw new RangeError(`it is over ${MAX_HEADER_BYTES} bytes`);
  const header = JSON.parse(decodeText(bytes)) as Header;
  if (!areRatesSane(header)) throw new RangeError("its rates are out of range");
  return header;
}
