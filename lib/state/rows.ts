/** A copy with room for `length` words. It grows by a quarter, as tables are most of the memory. */
export function grown(words: Int32Array, length: number): Int32Array<ArrayBuffer> {
  return extended(words, Math.max(length, words.length + (words.length >> 2) + 8));
}

function extended(words: Int32Array, length: number): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(length);
  larger.set(words);
  return larger;
}

/** 32 if no bit is set. */
export function lowestBit(bits: number): number {
  return 32 - Math.clz32(~bits & (bits - 1));
}

// For a few words, a loop is several times quicker than the call into the engine.
function zero(words: Int32Array, from: number): void {
  if (words.length - from > 32) words.fill(0, from);
  else for (let i = from; i < words.length; i++) words[i] = 0;
}

const NO_WORDS = new Int32Array(0);

/** A set of rows, as one bit each. Hot loops combine the words of several sets at once. */
export class RowSet {
  words = NO_WORDS;

  has(row: number): boolean {
    return row >> 5 < this.words.length && (this.words[row >> 5] & (1 << row)) !== 0;
  }

  wordAt(index: number): number {
    return index < this.words.length ? this.words[index] : 0;
  }

  isEmpty(): boolean {
    const { words } = this;
    for (let i = 0; i < words.length; i++) if (words[i] !== 0) return false;
    return true;
  }

  add(row: number): void {
    this.reserve((row >> 5) + 1)[row >> 5] |= 1 << row;
  }

  delete(row: number): void {
    if (row >> 5 < this.words.length) this.words[row >> 5] &= ~(1 << row);
  }

  toggle(row: number, isMember: boolean): void {
    if (isMember) this.add(row);
    else this.delete(row);
  }

  clear(): void {
    zero(this.words, 0);
  }

  /** The words, of which there are at least `count`. */
  reserve(count: number): Int32Array {
    if (count > this.words.length) this.words = grown(this.words, count);
    return this.words;
  }

  copy({ words: other }: RowSet): void {
    const { length } = other;
    const words = this.match(length);
    if (length > 32) words.set(other);
    else for (let i = 0; i < length; i++) words[i] = other[i];
    zero(words, length);
  }

  /** Becomes the rows that are in just one of the two. */
  copyDifference(a: RowSet, { words: other }: RowSet): void {
    this.copy(a);
    const words = this.match(other.length);
    for (let i = 0; i < other.length; i++) words[i] ^= other[i];
  }

  addAll({ words: other }: RowSet): void {
    const words = this.match(other.length);
    for (let i = 0; i < other.length; i++) words[i] |= other[i];
  }

  deleteAll({ words: other }: RowSet): void {
    const { words } = this;
    const count = Math.min(words.length, other.length);
    for (let i = 0; i < count; i++) words[i] &= ~other[i];
  }

  keepOnly({ words: other }: RowSet): void {
    const { words } = this;
    for (let i = 0; i < words.length; i++) words[i] &= i < other.length ? other[i] : 0;
  }

  forEach(visit: (row: number) => void): void {
    const { words } = this;
    for (let i = 0; i < words.length; i++) {
      for (let bits = words[i]; bits !== 0; bits &= bits - 1) visit((i << 5) + lowestBit(bits));
    }
  }

  /** With no room to spare, or two sets that take from each other would outgrow each other for ever. */
  private match(count: number): Int32Array {
    if (count > this.words.length) this.words = extended(this.words, count);
    return this.words;
  }
}

/** A reusable list of rows. */
export class RowList {
  rows = NO_WORDS;
  length = 0;

  push(row: number): void {
    this.reserve(this.length + 1)[this.length++] = row;
  }

  append(source: Int32Array, from: number, to: number): void {
    const rows = this.reserve(this.length + to - from);
    let length = this.length | 0;
    for (let i = from; i < to; i++) rows[length++] = source[i];
    this.length = length;
  }

  /** Becomes the rows in the first words of a set. */
  fill({ words }: RowSet, wordCount = words.length): this {
    const count = Math.min(wordCount, words.length);
    const rows = this.reserve(count * 32 + 1);
    let length = 0;
    for (let i = 0; i < count; i++) {
      // A word's first two rows are written whether or not they exist, and kept only if they do:
      // in a scattered set, a branch on that would be guessed wrong half the time.
      const last = (i << 5) | 31;
      let bits = words[i];
      rows[length] = last - Math.clz32(bits & -bits);
      length = (length + +(bits !== 0)) | 0;
      bits &= bits - 1;
      rows[length] = last - Math.clz32(bits & -bits);
      length = (length + +(bits !== 0)) | 0;
      for (bits &= bits - 1; bits !== 0; bits &= bits - 1) rows[length++] = last - Math.clz32(bits & -bits);
    }
    this.length = length;
    return this;
  }

  reserve(count: number): Int32Array {
    if (count > this.rows.length) this.rows = grown(this.rows, count);
    return this.rows;
  }

  forEach(visit: (row: number) => void): void {
    for (let i = 0; i < this.length; i++) visit(this.rows[i]);
  }

  retain(keeps: (row: number) => boolean): void {
    const { rows } = this;
    let length = 0;
    for (let i = 0; i < this.length; i++) if (keeps(rows[i])) rows[length++] = rows[i];
    this.length = length;
  }
}

export function countBits(bits: number): number {
  let count = 0;
  for (; bits !== 0; bits &= bits - 1) count++;
  return count;
}
