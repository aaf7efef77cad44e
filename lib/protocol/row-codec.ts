import { lowestBit, type RowList } from "../state/rows.js";
import { type BitReader, type BitWriter, lowBits, malformed, peek, put } from "./bits.js";

// Ascending rows, as Rice-coded gaps: their count, an order, the low `order` bits of every gap, and
// then the rest of every gap in unary. At order 0 that is a plain bitmap. With the two parts kept
// apart, no gap waits for the length of the one before it.

const ORDER_BITS = 5;

export function writeRows(writer: BitWriter, { rows, length }: RowList): void {
  const meanGap = ((rows[length - 1] + 1) / length - 1) | 0;
  const order = Math.max(0, 31 - Math.clz32(meanGap));
  writer.golomb(length - 1, 0);
  writer.write(order, ORDER_BITS);
  // The mean gap is below 2 ** (order + 1), so a unary part takes at most 3 bits on average.
  const words = writer.reserve(((length * (order + 3)) >> 5) + 3);
  let position = writer.length | 0;
  let pending = 0;
  let pendingSize = 0;
  for (let i = 0, next = 0; order > 0 && i < length; next = (rows[i++] + 1) | 0) {
    pending |= lowBits(rows[i] - next, order) << pendingSize;
    pendingSize = (pendingSize + order) | 0;
    if (pendingSize + order <= 32 && i < length - 1) continue;
    put(words, position, pending);
    position = (position + pendingSize) | 0;
    pending = pendingSize = 0;
  }
  let index = position >> 5;
  let word = words[index];
  for (let i = 0, next = 0; i < length; i++) {
    const row = rows[i];
    position = (position + ((row - next) >> order)) | 0;
    for (; index < position >> 5; word = 0) words[index++] = word;
    word |= 1 << position;
    position = (position + 1) | 0;
    next = (row + 1) | 0;
  }
  words[index] = word;
  words[index + 1] = 0;
  writer.length = position;
}

/** Every row is below `limit`. */
export function readRows(reader: BitReader, limit: number, list: RowList): void {
  const length = reader.bounded(0, Math.min(limit, reader.remaining), "a block's length") + 1;
  const order = reader.read(ORDER_BITS);
  const { words } = reader;
  const rows = list.reserve(length);
  let lowAt = reader.at;
  let position = lowAt + length * order;
  reader.moveTo(position);
  let index = position >> 5;
  let word = words[index] & (-1 << position);
  for (let i = 0, next = 0; i < length; i++, word &= word - 1) {
    while (word === 0) {
      reader.moveTo(++index << 5);
      word = words[index];
    }
    const one = (index << 5) + lowestBit(word);
    if (one - position > limit >> order) malformed("a row is out of range");
    next += (one - position) << order;
    position = one + 1;
    if (order > 0) {
      next += lowBits(peek(words, lowAt), order);
      lowAt += order;
    }
    if (next >= limit) malformed("a row is out of range");
    rows[i] = next++;
  }
  reader.moveTo(position);
  list.length = length;
}
