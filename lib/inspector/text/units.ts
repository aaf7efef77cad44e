export function formatCount(count: number): string {
  return count.toLocaleString("en-US", { maximumFractionDigits: count < 10 ? 2 : count < 100 ? 1 : 0 });
}

export function formatBytes(bytes: number): string {
  if (bytes < 1e3) return `${formatCount(bytes)} B`;
  return bytes < 1e6 ? `${formatCount(bytes / 1e3)} kB` : `${formatCount(bytes / 1e6)} MB`;
}

export function formatByteRate(bytesPerSecond: number): string {
  return `${formatBytes(bytesPerSecond)}/s`;
}

export function formatMilliseconds(milliseconds: number): string {
  return `${formatCount(milliseconds)} ms`;
}

/** As 1:05.3. */
export function formatClock(seconds: number): string {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
