const NONE = -1;
const RUN_BITS = 5;
// Odd and unknown to a peer, which so cannot choose ids that share a bucket.
const LOW_FACTOR = /* @__PURE__ */ randomFactor();
const HIGH_FACTOR = /* @__PURE__ */ randomFactor();

function randomFactor(): number {
  return (Math.random() * 2 ** 32) | 1;
}

/**
 * A map from entity ids. The engine's own boxes each id of a scene object or a client's entity, and
 * rebuilds itself as it empties, which was a quarter of the cost of a scene change.
 *
 * An entry has a place in `ids`, `values` and `next`, which chains it to its bucket or to the free places.
 */
export class IdMap<V> {
  size = 0;
  private buckets = new Int32Array(0);
  private next = new Int32Array(0);
  private readonly ids: number[] = [];
  private readonly values: (V | undefined)[] = [];
  private firstFree = NONE;
  private used = 0;
  /** Ids tend to be asked for in the order that they were added in, so `get` tries this place first. */
  private guess = 0;

  has(id: number): boolean {
    return this.size > 0 && this.placeOf(id, this.bucketOf(id)) !== NONE;
  }

  get(id: number): V | undefined {
    if (this.size === 0) return undefined;
    const { guess, ids, values } = this;
    const isRight = guess < this.used && ids[guess] === id && values[guess] !== undefined;
    const place = isRight ? guess : this.placeOf(id, this.bucketOf(id));
    if (place === NONE) return undefined;
    this.guess = place + 1;
    return values[place];
  }

  /** If the id is taken, it changes nothing, and returns the value that is there. */
  add(id: number, value: V): V | undefined {
    if (this.size * 2 >= this.buckets.length) this.spread();
    const bucket = this.bucketOf(id);
    const held = this.placeOf(id, bucket);
    if (held !== NONE) return this.values[held];
    this.size++;
    let place = this.firstFree;
    if (place === NONE) place = this.used++;
    else this.firstFree = this.next[place];
    this.ids[place] = id;
    this.values[place] = value;
    this.link(place, bucket);
    return undefined;
  }

  delete(id: number): boolean {
    if (this.size === 0) return false;
    const bucket = this.bucketOf(id);
    const place = this.placeOf(id, bucket);
    if (place === NONE) return false;
    const { buckets, next } = this;
    let before = buckets[bucket];
    if (before === place) buckets[bucket] = next[place];
    else {
      while (next[before] !== place) before = next[before];
      next[before] = next[place];
    }
    this.values[place] = undefined;
    next[place] = this.firstFree;
    this.firstFree = place;
    if (--this.size === 0) this.restart();
    return true;
  }

  clear(): void {
    this.buckets.fill(NONE);
    this.values.fill(undefined);
    this.size = 0;
    this.restart();
  }

  /** In the order that they were added in, except that one may take the place of a deleted one. */
  keys(): number[] {
    return this.ids.slice(0, this.used).filter((_, place) => this.values[place] !== undefined);
  }

  private restart(): void {
    this.used = 0;
    this.firstFree = NONE;
  }

  private placeOf(id: number, bucket: number): number {
    const { ids, next } = this;
    let place = this.buckets[bucket];
    while (place !== NONE && ids[place] !== id) place = next[place];
    return place;
  }

  private link(place: number, bucket: number): void {
    this.next[place] = this.buckets[bucket];
    this.buckets[bucket] = place;
  }

  /** It is the fullest that it has been, so no place is free. */
  private spread(): void {
    this.buckets = new Int32Array(Math.max(8, this.buckets.length * 2)).fill(NONE);
    this.next = new Int32Array(this.buckets.length / 2);
    for (let place = 0; place < this.used; place++) this.link(place, this.bucketOf(this.ids[place]));
  }

  /** Ids that count up stay neighbours, a run at a time. */
  private bucketOf(id: number): number {
    const { length } = this.buckets;
    const low = id | 0;
    const mixed = Math.imul(low >>> RUN_BITS, LOW_FACTOR) + Math.imul(id / 2 ** 32, HIGH_FACTOR);
    return ((mixed >>> (Math.clz32(length) + 1)) + low) & (length - 1);
  }
}
