/** What a hop usually takes, and whether this run's samples show that it now takes longer. */
import { formatDuration } from '../../shared/duration.ts';
import type { Finding } from '../../shared/finding.ts';
import type { Hop, PerformanceResult } from '../../shared/performance.ts';
import { plural } from '../../shared/text.ts';
import { keyOf } from './hops.ts';
import type { PerformanceSettings } from './manifest.ts';
import { median, quantile } from '../../shared/statistics.ts';

const MIN_RUNS = 5;
const MIN_RATIO = 1.5;
/** One call can meet a pause of the machine's; the median of three or more rarely does. */
const MIN_INCREASE_MS = { fewCalls: 200, severalCalls: 50 };

/** Each hop as each earlier run measured it, by `keyOf`. */
export function earlierHops(history: PerformanceResult[]): Map<string, Hop[]> {
  const earlier = new Map<string, Hop[]>();
  for (const hop of history.flatMap(({ hops }) => hops ?? [])) {
    if (!hop.failed) earlier.set(keyOf(hop), [...(earlier.get(keyOf(hop)) ?? []), hop]);
  }
  return earlier;
}

export function baselineOf(hop: Hop, earlier: Hop[], settings: PerformanceSettings): Hop['baseline'] {
  if (earlier.length < (settings.minRuns ?? MIN_RUNS)) return undefined;
  const times = earlier.map(({ medianMs }) => medianMs);
  const medianMs = median(times);
  const [lower, upper] = [quantile(times, 0.25), quantile(times, 0.75)];
  const minIncrease = settings.minIncrease ?? MIN_INCREASE_MS[hop.count < 3 ? 'fewCalls' : 'severalCalls'];
  // Tukey's outer fence: one cold start does not move it, and an endpoint that always varies gets room to.
  const limitMs = Math.max(upper + 3 * (upper - lower), medianMs * MIN_RATIO, medianMs + minIncrease);
  return { runs: earlier.length, medianMs, limitMs: Math.round(limitMs) };
}

export function regressionOf(hop: Hop, earlier: Hop[]): Finding | undefined {
  const { baseline, name, system, layer, medianMs, count, step, seq } = hop;
  if (!baseline || hop.failed || medianMs <= baseline.limitMs) return undefined;
  const now = `${formatDuration(medianMs)}${count > 1 ? ` (the median of ${count} calls)` : ''}`;
  const before = `${formatDuration(baseline.medianMs)} over ${plural(baseline.runs, 'earlier passing run')}`;
  const server = grownMetric(hop, earlier, medianMs - baseline.medianMs);
  const message = `${name} (${layer} → ${system}) took ${now}, against a baseline of ${before}.${server}`;
  return { kind: 'latency-regression', severity: 'warning', step, message, evidence: [seq] };
}

/** The narrowest part of the server's own account that explains at least half of the slowdown. */
function grownMetric({ serverTiming = {} }: Hop, earlier: Hop[], increaseMs: number): string {
  const [part] = Object.entries(serverTiming)
    .map(([name, now]) => ({ name, now, past: earlier.flatMap((hop) => hop.serverTiming?.[name] ?? []) }))
    .filter(({ now, past }) => past.length > 0 && now - median(past) >= increaseMs / 2)
    .sort((a, b) => a.now - b.now);
  if (!part) return '';
  return ` By its Server-Timing, ${part.name} went from ${formatDuration(median(part.past))} to ${formatDuration(part.now)}.`;
}
