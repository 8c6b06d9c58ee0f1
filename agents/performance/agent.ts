import { toJson } from '../../shared/json.ts';
import type { PageVitals, PerformanceResult } from '../../shared/performance.ts';
import { type Agent, defineAgent } from '../kit/agent.ts';
import { type Sighting, sightingsIn, sitesIn } from '../kit/observations.ts';
import { baselineOf, earlierHops, regressionOf } from './baseline.ts';
import { hopsOf, keyOf } from './hops.ts';
import { performanceSettings } from './manifest.ts';

export function createPerformanceAgent(): Agent {
  return defineAgent({
    name: 'performance',
    review({ events, history, settings }) {
      const sightings = sightingsIn(events);
      const limits = performanceSettings.parse(settings);
      const past = earlierHops(history as unknown as PerformanceResult[]);
      const compared = hopsOf(sightings, sitesIn(events)).map((hop) => {
        const earlier = past.get(keyOf(hop)) ?? [];
        return { hop: { ...hop, baseline: baselineOf(hop, earlier, limits) }, earlier };
      });
      const result: PerformanceResult = { hops: compared.map(({ hop }) => hop), pages: sightings.flatMap(vitalsOf) };
      return {
        findings: compared.flatMap(({ hop, earlier }) => regressionOf(hop, earlier) ?? []),
        result: toJson(result),
      };
    },
  });
}

function vitalsOf(seen: Sighting): PageVitals[] {
  if (seen.kind !== 'screen' || !seen.vitals) return [];
  const { step, device, url, vitals } = seen;
  return [{ step, device, url, vitals }];
}
