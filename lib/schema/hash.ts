/** A 47-bit hash of text, the same on every runtime. It is not cryptographic. */
export function hashText(text: string, seed = 0): number {
  let low = 0x811c_9dc5 ^ seed;
  let high = 0x2545_f491 + Math.imul(seed, 0x9e37_79b1);
  for (let i = 0; i < text.length; i++) {
    low = Math.imul(low ^ text.charCodeAt(i), 0x85eb_ca6b);
    low ^= low >>> 15;
    high = Math.imul(high ^ low, 0xc2b2_ae35);
    high ^= high >>> 13;
    low = (low + high) | 0;
  }
  return (high >>> 17) * 2 ** 32 + (low >>> 0);
}

export function hashJson(value: unknown): string {
  return hashText(JSON.stringify(value)).toString(16).padStart(12, "0");
}
