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

/** A share, with its count and its 95% Wilson interval, which stays honest for few runs and for none that failed. */
export interface Rate {
  count: number;
  of: number;
  low: number;
  high: number;
}

export function rateOf(count: number, of: number): Rate {
  if (of === 0) return { count, of, low: 0, high: 1 };
  const z2 = 1.96 ** 2;
  const centre = (count + z2 / 2) / (of + z2);
  const spread = Math.sqrt(z2 * ((count * (of - count)) / of + z2 / 4)) / (of + z2);
  return { count, of, low: Math.max(0, centre - spread), high: Math.min(1, centre + spread) };
}

/** `90.0% (9 of 10; 95% interval 59.6–98.2%)` */
export function formatRate({ count, of, low, high }: Rate): string {
  const percent = (share: number): string => (share * 100).toFixed(1);
  return of === 0
    ? 'no data'
    : `${percent(count / of)}% (${count} of ${of}; 95% interval ${percent(low)}–${percent(high)}%)`;
}
