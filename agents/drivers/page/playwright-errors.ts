/** Playwright's errors, in the terms of a step. */
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../../../shared/text.ts';
import { NotReady } from './driver.ts';
import { StepFailure } from '../../kit/failure.ts';

/** Why Playwright would not act, from its call log or its message. */
const OBSTACLES: [RegExp, string][] = [
  [/strict mode violation/, 'matches several elements'],
  [/did not find some options|option being selected is not enabled/, 'has no such option'],
  [/not a <select>/, 'is not a <select>'],
  [/not an <input>|cannot be filled/, 'is not a field that takes text'],
  [/Malformed value|Cannot type text into/, 'does not take that value'],
  [/is not editable/, 'is read-only'],
  [/is not enabled/, 'is disabled'],
  [/is not visible/, 'is hidden'],
  [/outside of the viewport/, 'is outside the screen'],
  [/is not stable/, 'is still moving'],
];

const JOURNEY_FAULTS =
  /while parsing (?:css )?selector|is not a valid (?:selector|XPath)|is not a node set|Unknown key|Unknown engine|Non-multiple file input/;

export const PAGE_REPLACED =
  /context was destroyed|[Ff]rame (?:was|got|has been) detached|Failed to find frame|has been closed/;

export function headlineOf(error: unknown): string {
  const [first = ''] = stripVTControlCharacters(messageOf(error)).split('\n');
  return first.replace(/^\w+\.\w+: (?:Error: )?/, '').replace(/\.$/, '');
}

/** For an error from finding or acting on an element. */
export function explain(error: unknown): unknown {
  if (error instanceof StepFailure || error instanceof NotReady) return error;
  const text = stripVTControlCharacters(messageOf(error));
  if (JOURNEY_FAULTS.test(text)) return new StepFailure('journey', `${headlineOf(error)}.`);
  // Once the click has gone out it must never be tried again.
  if (/performing \w+ action(?![^]*retrying)|waiting for scheduled navigations/.test(text)) {
    return new StepFailure('timeout', 'The page took the action, and was still busy or loading when the wait ended.');
  }
  const cover = /(<\w+(?: id="[^"]*")?).* intercepts pointer events/.exec(text)?.[1];
  if (cover) return new NotReady(`is covered by ${cover}>`);
  const obstacle = OBSTACLES.find(([pattern]) => pattern.test(text))?.[1];
  if (obstacle) return new NotReady(obstacle);
  return /Timeout \d+ms exceeded/.test(text) ? new NotReady('could not be acted on') : error;
}
