import { type Agent, defineAgent } from '../kit/agent.ts';
import { blindSpots } from './blind-spots.ts';
import { findingsOf } from './findings.ts';
import { securitySettings } from './manifest.ts';
import type { Rule } from './rule.ts';
import { openCors } from './rules/cors.ts';
import { secretsInLogs, secretsInResponses, secretsInStorage, secretsInUrls } from './rules/exposed-secrets.ts';
import { cookieFlags, securityHeaders } from './rules/headers.ts';
import { personalData, stackTraces } from './rules/responses.ts';
import { secretsInClear, secretsToThirdParties, tokensAcrossActors } from './rules/travelling-secrets.ts';
import { Secrets } from './secrets.ts';
import { trafficOf } from './traffic.ts';

const CHECKS: Rule[] = [
  secretsInUrls,
  secretsInStorage,
  secretsInLogs,
  secretsInResponses,
  secretsInClear,
  secretsToThirdParties,
  tokensAcrossActors,
  cookieFlags,
  securityHeaders,
  openCors,
  stackTraces,
  personalData,
];

export function createSecurityAgent(): Agent {
  return defineAgent({
    name: 'security',
    review(review) {
      const settings = securitySettings.parse(review.settings);
      const traffic = trafficOf(review.events);
      const secrets = new Secrets(traffic);
      const hits = CHECKS.flatMap((check) => check(traffic, secrets));
      return { findings: [...findingsOf(hits, settings), ...blindSpots(traffic, settings.failOn !== undefined)] };
    },
  });
}
