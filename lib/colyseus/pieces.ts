// Colyseus closes a socket that sends it more than 4,096 bytes at once, so a client's packet goes up
// in pieces. Each is a room message whose first byte is MORE or LAST. Only the last may be short.
import { MESSAGE_TYPE, ROOM_DATA_BYTES } from "./codes.js";

const PIECE_BYTES = 4000;
const LAST = 0;
const MORE = 1;
/** Colyseus writes a short string as this plus its length, then its bytes. */
const SHORT_STRING = 0xa0;

/**
 * Whole messages for the socket. The SDK's `sendBytes` writes every message into one buffer, which
 * a compressing socket in Node is still reading when the next overwrites it.
 */
export function* messagesFor(packet: Uint8Array): Generator<Uint8Array> {
  const header = [ROOM_DATA_BYTES, SHORT_STRING + MESSAGE_TYPE.length];
  for (const letter of MESSAGE_TYPE) header.push(letter.charCodeAt(0));
  for (let start = 0; start < packet.length; start += PIECE_BYTES) {
    const piece = packet.subarray(start, start + PIECE_BYTES);
    const message = new Uint8Array(header.length + 1 + piece.length);
    message.set(header);
    message[header.length] = start + PIECE_BYTES < packet.length ? MORE : LAST;
    message.set(piece, header.length + 1);
    yield message;
  }
}

/** Puts one socket's pieces together again. */
export class PieceJoiner {
  private readonly pieces: Uint8Array[] = [];

  constructor(private readonly maxBytes: number) {}

  /**
   * Returns a packet once there is one. Bad pieces make an empty packet, and too many are cut off
   * just past `maxBytes`, so that the world refuses both as it would on any link.
   */
  add(message: Uint8Array): Uint8Array | undefined {
    const { pieces } = this;
    const piece = message.subarray(1);
    const isLast = message[0] === LAST;
    if (!isLast && (message[0] !== MORE || piece.length !== PIECE_BYTES)) return new Uint8Array(0);
    const length = pieces.length * PIECE_BYTES + piece.length;
    // A copy, as a view would keep all that the socket read with it alive.
    pieces.push(new Uint8Array(piece));
    if (!isLast && length <= this.maxBytes) return undefined;
    if (pieces.length === 1) return pieces.pop();
    const packet = new Uint8Array(length);
    pieces.splice(0).forEach((it, index) => packet.set(it, index * PIECE_BYTES));
    return packet;
  }
}
