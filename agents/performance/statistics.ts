/** The value below which `share` of the values lie, interpolated between neighbours. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const [low = 0, high = low] = sorted.slice(Math.floor(at));
  return low + (high - low) * (at % 1);
}

/** To a tenth, which is finer than any of these clocks deserves. */
export function median(values: readonly number[]): number {
  return Math.round(quantile(values, 0.5) * 10) / 10;
}
