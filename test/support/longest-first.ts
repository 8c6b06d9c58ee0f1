import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Longest first. A fresh clone has no earlier times, and Vitest would go by size, in which these are small. */
const LONG = [
  'agents/mobile/emulated-phone',
  'agents/web/agent',
  'journeys/examples',
  'agents/drivers/page/processes',
  'real/redmine/',
  'real/playwright/',
  'real/connector/',
  'real/cluster',
  'real/lost-data-agent',
  'real/vendure/',
  'real/mediawiki/',
];

function rankOf({ moduleId }: TestSpecification) {
  const rank = LONG.findIndex((path) => moduleId.includes(`/test/${path}`));
  return rank < 0 ? LONG.length : rank;
}

/** Starts each project's long files first, so that the workers end together. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    // A project's files stay together, since a worker is kept only for a next file of the same project.
    return (await super.sort(files)).sort(
      (a, b) => a.project.name.localeCompare(b.project.name) || rankOf(a) - rankOf(b),
    );
  }
}
