import { Playback } from "../recording/playback.js";
import { Recording } from "../recording/recording.js";
import { Replica } from "../replica/replica.js";
import { toError } from "../state/errors.js";
import { fileOpener } from "./file-opener.js";
import { RecordButton } from "./record-button.js";
import { Source } from "./source.js";
import { sourceView } from "./views/source-view.js";
import type { View } from "./views/view.js";
import { button, element, setText } from "./widgets/dom.js";

const REFRESH_MS = 250;
const MEASURE_MS = 500;

interface Shown {
  readonly source: Source;
  readonly view: View;
  readonly name: string;
}

/** The inspector's window: the live source, or a recording in its place. */
export class Panel {
  readonly element = element("section", "panel");
  readonly header: HTMLElement;
  private readonly status = element("span", "rest faint");
  private readonly alert = Object.assign(element("p", "alert selectable"), { role: "alert", hidden: true });
  private readonly body = element("div", "view body");
  private readonly invitation = element("p", "invitation", "Open a recording, or drop one here.");
  private readonly back = button("Back to live", () => this.replaceRecording(undefined));
  private readonly recordButton: RecordButton | undefined;
  private readonly timers = [
    setInterval(() => this.refresh(), REFRESH_MS),
    setInterval(() => [this.live, this.recorded].forEach((it) => it?.source.measure()), MEASURE_MS),
  ];
  private readonly live: Shown | undefined;
  private recorded: Shown | undefined;
  /** The file that is being read. A later choice, or closing, overtakes it. */
  private awaitedFile: File | undefined;

  constructor(source: Source | undefined) {
    this.live = source && { source, view: sourceView(source), name: source.replica ? "Replica" : "World" };
    this.recordButton = source?.replica && new RecordButton(source.replica, (message) => this.warn(message));
    const opener = fileOpener("Open a recording", this.element, (file) => void this.openFile(file));
    const title = element("b", "", "tickwire");
    this.header = element("header", "bar", title, this.status, this.back, this.recordButton?.element, opener);
    this.element.ariaLabel = "tickwire inspector";
    this.element.append(this.header, this.alert, this.body);
    this.replaceRecording(undefined);
  }

  open(recording: Recording, name: string): void {
    const replica = new Replica(recording.schema);
    // Only on a replica of our own: a subscriber to the game's errors$ would keep them from its log.
    replica.errors$.subscribe(({ message }) => this.warn(`${name}: ${message}`));
    const source = new Source(replica, { playback: new Playback(recording, replica) });
    this.replaceRecording({ source, view: sourceView(source), name });
    if (recording.problem) this.warn(`${name}: ${recording.problem}`);
  }

  close(): void {
    this.awaitedFile = undefined;
    for (const timer of this.timers) clearInterval(timer);
    this.recordButton?.close();
    this.recorded?.source.close();
    this.live?.source.close();
  }

  private async openFile(file: File): Promise<void> {
    this.awaitedFile = file;
    try {
      const bytes = await file.arrayBuffer();
      if (this.awaitedFile === file) this.open(new Recording(bytes), file.name);
    } catch (error) {
      if (this.awaitedFile === file) this.warn(`${file.name}: ${toError(error).message}`);
    }
  }

  private replaceRecording(recorded: Shown | undefined): void {
    this.recorded?.source.close();
    this.recorded = recorded;
    this.back.hidden = !recorded || !this.live;
    this.body.replaceChildren((recorded ?? this.live)?.view.element ?? this.invitation);
    this.warn("");
    this.refresh();
  }

  private warn(message: string): void {
    setText(this.alert, message);
    this.alert.hidden = message === "";
  }

  private refresh(): void {
    const shown = this.recorded ?? this.live;
    this.recordButton?.refresh();
    setText(this.status, shown ? statusOf(shown) : "");
    if (!this.element.classList.contains("folded")) shown?.view.refresh();
  }
}

function statusOf({ name, source: { side, replica, playback, viewerId } }: Shown): string {
  const trouble = !playback && replica?.connection.status !== "connected" && replica?.connection.status;
  return [name, viewerId && `peer ${viewerId}`, trouble, `tick ${side.tick}`].filter(Boolean).join(" · ");
}
