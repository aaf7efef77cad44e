import { below, pick, type Random } from "../support/random-data.js";

const ODD_JSON = [
  "null",
  "-1",
  "1e308",
  "0.5",
  '""',
  "[]",
  "{}",
  "true",
  '{"__proto__":{"polluted":1}}',
  '"__proto__"',
  '"constructor"',
  "[".repeat(2000) + "]".repeat(2000),
];

/** Changes a packet in one to three places. */
export function mutate(random: Random, packet: Uint8Array, others: readonly Uint8Array[]) {
  let bytes = [...packet];
  const at = () => below(random, bytes.length);
  const mutations = [
    () => (bytes[at()] ^= 1 << below(random, 8)),
    () => (bytes[at()] ^= 1 << below(random, 8)),
    () => (bytes[at()] = pick(random, [0, 255, below(random, 256)])),
    () => (bytes.length = at()),
    () => bytes.splice(at(), 1 + below(random, 4)),
    () => bytes.splice(at(), 0, ...Array(1 + below(random, 12)).fill(pick(random, [0, 255, below(random, 256)]))),
    () => (bytes = [...bytes.slice(0, at()), ...pick(random, others).subarray(below(random, 20))]),
    // Fields are not aligned, so shifting the rest by a bit makes other valid codes.
    () => {
      const from = at();
      bytes = bytes.map((byte, index) => (index < from ? byte : ((byte >> 1) | ((bytes[index + 1] ?? 0) << 7)) & 255));
    },
  ];
  for (let count = 1 + below(random, 3); count > 0; count--) pick(random, mutations)();
  return Uint8Array.from(bytes);
}

/** Replaces one value of JSON text, which byte changes would nearly always just make unreadable. */
export function mutateJson(random: Random, packet: Uint8Array) {
  const text = Buffer.from(packet).toString();
  const { index, 0: value } = pick(random, [...text.matchAll(/"[^"]*"|-?\d+(\.\d+)?|true|false|\[[^[\]]*\]/g)]);
  return Buffer.from(text.slice(0, index) + pick(random, ODD_JSON) + text.slice(index + value.length));
}
