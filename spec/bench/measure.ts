export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Milliseconds. */
export function time(action: () => unknown) {
  const start = performance.now();
  action();
  return performance.now() - start;
}

/** Runs rounds for a warm-up and then for measure, and gives the median of each figure. */
export function medians<Figures extends Record<string, number>>(round: () => Figures, warmUp: number, rounds: number) {
  for (let i = 0; i < warmUp; i++) round();
  const results = Array.from({ length: rounds }, round);
  return Object.fromEntries(
    Object.keys(results[0]).map((name) => [name, median(results.map((it) => it[name]))]),
  ) as Figures;
}

/** Empties the young generation, so that a round does not pay for collecting what earlier ones left. */
export function collectYoung() {
  for (let i = 0; i < 2; i++) gc!({ type: "minor" });
}

/** Bytes in use, on the heap and in typed arrays. It needs --expose-gc. */
export function memoryInUse() {
  for (let i = 0; i < 3; i++) gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

export function check(holds: boolean, what: string) {
  if (!holds) throw new Error(`The run is void: ${what}`);
}
