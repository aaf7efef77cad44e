import { Recorder } from "../recording/recorder.js";
import type { Replica } from "../replica/replica.js";
import { formatBytes } from "./text/units.js";
import { button, element, setText } from "./widgets/dom.js";

/** Records a replica from one press to the next, and then saves the file. */
export class RecordButton {
  readonly element = button("Record", () => (this.recorder ? this.save() : this.start()));
  private recorder: Recorder | undefined;
  private readonly pieces: Uint8Array[] = [];
  private size = 0;
  /** Kept until the next file, as a browser may read it well after the click. */
  private url: string | undefined;

  constructor(
    private readonly replica: Replica,
    private readonly warn: (message: string) => void,
  ) {}

  refresh(): void {
    setText(this.element, this.recorder ? `Save ${formatBytes(this.size)}` : "Record");
    this.element.classList.toggle("recording", this.recorder !== undefined);
  }

  /** Drops what has not been saved. */
  close(): void {
    this.stop();
    if (this.url) URL.revokeObjectURL(this.url);
    this.url = undefined;
  }

  private start(): void {
    this.recorder = new Recorder(this.replica, {
      write: (bytes) => {
        this.pieces.push(bytes);
        this.size += bytes.length;
      },
    });
    this.refresh();
  }

  private stop(): Blob {
    this.recorder?.stop();
    this.recorder = undefined;
    this.size = 0;
    this.refresh();
    return new Blob(this.pieces.splice(0) as BlobPart[], { type: "application/octet-stream" });
  }

  private save(): void {
    const file = this.stop();
    if (file.size === 0) return this.warn("Nothing was recorded, as the replica was not connected");
    if (this.url) URL.revokeObjectURL(this.url);
    this.url = URL.createObjectURL(file);
    const download = `${new Date().toISOString().slice(0, 19).replaceAll(":", "-")}.tickwire`;
    Object.assign(element("a"), { href: this.url, download }).click();
  }
}
