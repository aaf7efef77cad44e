import type { Observable } from "rxjs";

/** Carries bytes reliably and in order. It buffers until it is open and subscribed. */
export interface Link {
  /** The caller never changes these bytes afterwards, and may send them on other links too. */
  send(bytes: Uint8Array): void;
  close(reason?: string): void;
  /** Bytes that were sent and have not left yet. */
  readonly bufferedAmount: number;
  /** Completes when the link closes. */
  readonly message$: Observable<Uint8Array>;
  /** What the transport knows of why it closed, such as a refused connection. */
  readonly failure?: string | undefined;
}
