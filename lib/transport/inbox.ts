import { Observable, Subject } from "rxjs";

/** The receiving half of a link: it keeps messages, and the close, until someone subscribes. */
export class Inbox {
  isClosed = false;
  private readonly subject = new Subject<Uint8Array>();
  private readonly waiting: Uint8Array[] = [];

  readonly message$ = new Observable<Uint8Array>((subscriber) => {
    while (this.waiting.length > 0 && !subscriber.closed) subscriber.next(this.waiting.shift()!);
    return this.subject.subscribe(subscriber);
  });

  deliver(bytes: Uint8Array): void {
    if (this.isClosed) return;
    if (this.subject.observed) this.subject.next(bytes);
    else this.waiting.push(bytes);
  }

  close(): void {
    this.isClosed = true;
    this.subject.complete();
  }
}
