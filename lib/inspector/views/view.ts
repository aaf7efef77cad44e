/** A part of the inspector that shows a source. It is refreshed only while it can be seen. */
export interface View {
  readonly element: HTMLElement;
  refresh(): void;
}
