export interface Percentiles {
  p50: number;
  p99: number;
}

/** By nearest rank, so with fewer than 100 values the p99 is the largest. */
export function percentiles(values: readonly number[]): Percentiles {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.ceil(sorted.length * share) - 1] ?? NaN;
  return { p50: at(0.5), p99: at(0.99) };
}
