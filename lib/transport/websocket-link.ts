import { WebSocket } from "#websocket";
import { Inbox } from "./inbox.js";
import type { Link } from "./link.js";

const CONNECTING = 0;
const OPEN = 1;
const CLOSED = 3;
const NORMAL_CLOSURE = 1000;

/** The part of a WebSocket that a link needs. The browser's and the `ws` package's both fit. */
export interface WebSocketLike {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  send(data: Uint8Array<ArrayBuffer>): void;
  close(code?: number): void;
  // oxlint-disable-next-line typescript/no-explicit-any
  addEventListener(type: "open" | "message" | "error" | "close", listener: (event: any) => void): void;
}

/** A link over a WebSocket: a new one to this URL, or one that you made. */
export function webSocketLink(urlOrSocket: string | URL | WebSocketLike): Link {
  const isUrl = typeof urlOrSocket === "string" || urlOrSocket instanceof URL;
  const socket = isUrl ? (new WebSocket(urlOrSocket) as unknown as WebSocketLike) : urlOrSocket;
  const inbox = new Inbox();
  const unsent: Uint8Array[] = [];
  let failure: string | undefined;

  const send = (bytes: Uint8Array): void => {
    if (socket.readyState === CONNECTING) unsent.push(bytes);
    else if (socket.readyState === OPEN) socket.send(bytes as Uint8Array<ArrayBuffer>);
  };
  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", () => unsent.splice(0).forEach(send));
  socket.addEventListener("message", ({ data }: { data: ArrayBuffer | string }) => {
    // Text is no packet of ours. As an empty one, it is refused like any other malformed packet.
    inbox.deliver(typeof data === "string" ? new Uint8Array(0) : new Uint8Array(data));
  });
  socket.addEventListener("error", ({ message, error }: { message?: string; error?: { code?: string } }) => {
    failure ??= message || error?.code;
  });
  socket.addEventListener("close", ({ code, reason }: { code: number; reason: string }) => {
    failure ??= reason || `WebSocket close code ${code}`;
    inbox.close();
  });
  if (socket.readyState === CLOSED) inbox.close();

  return {
    message$: inbox.message$,
    send,
    close() {
      // Unlike a browser, ws goes on delivering until the other side answers, which it need not do.
      inbox.close();
      socket.close(NORMAL_CLOSURE);
    },
    get bufferedAmount() {
      return socket.readyState === CONNECTING
        ? unsent.reduce((sum, { length }) => sum + length, 0)
        : socket.bufferedAmount;
    },
    get failure() {
      return failure;
    },
  };
}
