import { exhaustMap, filter, finalize, fromEvent, map, merge, takeUntil } from "rxjs";
import { CallError, type Vec2 } from "tickwire";
import type { Cursor, Puck } from "./entities.js";

const moves$ = fromEvent<PointerEvent>(window, "pointermove");
const lifts$ = merge(fromEvent(window, "pointerup"), fromEvent(window, "pointercancel"));

/** An owner replicates by plain assignment, as the world does. */
export function followPointer(cursor: Cursor, table: HTMLElement): void {
  moves$.subscribe((move) => (cursor.position = placeOf(move, table)));
}

/** A press asks for the puck, and letting go gives it up. In between, it moves once the world has said yes. */
export function dragOnPress(puck: Puck, element: HTMLElement, table: HTMLElement): void {
  const drag = () => {
    puck.net.requestOwnership().catch(ignoreRefusal);
    return moves$.pipe(
      takeUntil(lifts$),
      finalize(() => void puck.net.releaseOwnership().catch(ignoreRefusal)),
    );
  };
  fromEvent(element, "pointerdown")
    .pipe(
      exhaustMap(drag),
      filter(() => puck.net.hasStateAuthority),
      map((move) => placeOf(move, table)),
    )
    .subscribe((place) => (puck.position = place));
}

/** Someone else holds the puck, which its label shows already. */
function ignoreRefusal(error: unknown): void {
  if (!(error instanceof CallError && error.code === "refused")) throw error;
}

// A value outside its range is an error, so the pointer is kept to the table.
function placeOf({ clientX, clientY }: PointerEvent, table: HTMLElement): Vec2 {
  const { left, top, width, height } = table.getBoundingClientRect();
  const clamp = (value: number) => Math.max(0, Math.min(1, value));
  return { x: clamp((clientX - left) / width), y: clamp((clientY - top) / height) };
}
