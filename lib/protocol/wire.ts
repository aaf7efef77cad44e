import type { Subscription } from "rxjs";
import { toError } from "../state/errors.js";
import type { Link } from "../transport/link.js";
import { Packet } from "./frame-format.js";
import { type Close, encodeJson } from "./handshake.js";

export interface WireListener {
  /** May throw, to say that the packet is not allowed. */
  onPacket(packet: Uint8Array): void;
  onViolation(error: Error): void;
  /** The link ended with no word from the other side. */
  onLost(reason: string): void;
}

/** A link, made safe: nothing that it delivers or throws gets past its listener. */
export class Wire {
  isOpen = true;
  private subscription: Subscription | undefined;

  constructor(
    private readonly link: Link,
    public listener: WireListener,
  ) {}

  get bufferedAmount(): number {
    return this.link.bufferedAmount;
  }

  listen(): void {
    this.subscription = this.link.message$.subscribe({
      next: (packet) => {
        try {
          if (this.isOpen) this.listener.onPacket(packet);
        } catch (error) {
          this.listener.onViolation(toError(error));
        }
      },
      error: (error) => this.lose(toError(error).message),
      complete: () => this.lose(this.link.failure),
    });
    if (!this.isOpen) this.subscription.unsubscribe();
  }

  send(packet: Uint8Array): void {
    try {
      if (this.isOpen) this.link.send(packet);
    } catch (error) {
      this.lose(toError(error).message);
    }
  }

  /** Without a farewell, the other side takes the link for lost. */
  close(farewell?: Close): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.subscription?.unsubscribe();
    for (const last of [
      () => farewell && this.link.send(encodeJson(Packet.Close, farewell)),
      () => this.link.close(farewell?.reason),
    ]) {
      try {
        last();
      } catch {
        // The link is already broken, which is all that was wanted of it.
      }
    }
  }

  lose(cause: string | undefined): void {
    if (!this.isOpen) return;
    this.close();
    this.listener.onLost(cause ? `the link closed: ${cause}` : "the link closed");
  }
}
