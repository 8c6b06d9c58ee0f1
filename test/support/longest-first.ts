import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** A fresh clone has no earlier times, and Vitest would go by the size of a file's text. */
const LONG = [
  'agents/mobile/emulated-phone',
  'agents/web/agent',
  'journeys/examples',
  'agents/drivers/page/processes',
  // One file for each system comes first, since files that start together would each install it.
  'real/redmine/record',
  'real/playwright/',
  'real/connector/causes',
  'real/suite',
  'real/cluster',
  'real/newman/',
  'real/mediawiki/model',
  'real/messages/',
  'real/package',
  'real/lost-data-agent',
  'real/redmine/',
  'real/connector/',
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
