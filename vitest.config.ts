import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.ts';

/** These replace modules with `vi.mock`, which lasts as long as the worker, so each has its own. */
const MOCKED = [
  'test/simulation/{agents,simulation}.test.ts',
  'test/hub/engine/own-faults.test.ts',
  'test/agents/kit/run-agent.test.ts',
];

/** The end-to-end tests that take most of the time, which `npm test` leaves to `npm run test:long`. */
const LONG = [
  'test/e2e/{resilience,races,survival,processes}.test.ts',
  'test/e2e/{playwright,messages,learn,record,mcp-explore,dashboard,dashboard-actions}.test.ts',
];

export default defineConfig(({ mode }) => {
  const common = {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    globalSetup: 'test/support/build.ts',
    // Node loads the built package as it is, which Vite would take seconds to transform.
    server: { deps: { external: [/\/dist\//] } },
    // The projects transform the same sources, so they share the result.
    experimental: { fsModuleCache: true },
    // An npm script cannot set a variable in a way that every shell reads.
    env: mode === 'thorough' ? { SEEDS: '10000', THOROUGH: '1' } : {},
  };
  // Starting a worker and loading its packages takes longer than most files' tests.
  const sharing = { ...common, isolate: false, setupFiles: 'test/support/each-file.ts' };
  return {
    test: {
      // One more than CI's cores, since much of a test's time goes on waiting: for a page, a lease or a time-out.
      maxWorkers: 3,
      sequence: { sequencer: LongestFirst },
      projects: [
        {
          test: {
            name: 'unit',
            include: ['test/**/*.test.ts'],
            exclude: ['test/e2e/**', 'test/real/**', ...MOCKED],
            ...sharing,
          },
        },
        { test: { name: 'mocked', include: MOCKED, ...common } },
        { test: { name: 'e2e', include: ['test/e2e/**/*.test.ts'], exclude: LONG, ...sharing } },
        { test: { name: 'long', include: LONG, ...sharing } },
        { test: { name: 'real', include: ['test/real/**/*.test.ts'], ...common, hookTimeout: 600_000 } },
      ],
    },
  };
});
