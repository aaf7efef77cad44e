import { Recording } from "../recording/recording.js";
import type { Replica } from "../replica/replica.js";
import type { Timeline } from "../replica/timeline/timeline.js";
import { requireArgument, show } from "../schema/field-type.js";
import { Side } from "../state/side.js";
import type { World } from "../world/world.js";
import { Panel } from "./panel.js";
import { attach } from "./shell/attach.js";
import { Source } from "./source.js";

export interface InspectorOptions {
  /** The inspector fills this element. Without one, it floats over the page. */
  readonly container?: Element;
  /** The replica's Timeline, to show prediction corrections. */
  readonly timeline?: Timeline;
}

/** A mounted inspector. */
export interface Inspector {
  /** Removes it, and stops all that it measures, records and plays. */
  close(): void;
}

/** Shows the entities, layouts and traffic of a world, a replica or a recording. With none, it asks for a file. */
export function mountInspector(
  subject?: World | Replica | Recording,
  { container, timeline }: InspectorOptions = {},
): Inspector {
  if (typeof document === "undefined")
    throw new Error("mountInspector needs a page: where there is none, use Stats from tickwire/stats");
  requireArgument(
    subject === undefined || subject instanceof Side || subject instanceof Recording,
    `mountInspector takes a World, a Replica or a Recording, not ${show(subject)}`,
  );
  requireArgument(
    container === undefined || container?.nodeType === Node.ELEMENT_NODE,
    `The container of mountInspector is ${show(container)}: give an element, or leave it out for an overlay`,
  );
  requireArgument(
    !timeline || timeline.replica === subject,
    "The timeline of mountInspector is not that of what it inspects: give the replica's own",
  );
  const panel = new Panel(subject instanceof Side ? new Source(subject, { timeline }) : undefined);
  if (subject instanceof Recording) panel.open(subject, "Recording");
  const detach = attach(panel.element, panel.header, container);
  return {
    close() {
      detach();
      panel.close();
    },
  };
}
