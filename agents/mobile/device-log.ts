/** A device's log as `console` observations. */
import { OBSERVED_TEXT_LIMIT, type ObservationOf } from '../../shared/observation.ts';
import { truncate } from '../../shared/text.ts';
import type { WebDriverSession } from './webdriver.ts';

type Line = ObservationOf<'console'>;

/** A whole device's log is mostly the system's chatter, so only the end of each level is kept. */
const LINES_PER_LEVEL = 50;

/** As logcat (` E Tag:`), iOS (`<Error>`) and browsers (`SEVERE`) mark a line. */
const LEVELS: [Line['level'], RegExp][] = [
  ['error', /^SEVERE|\d [EF] |<(Error|Fault)>/],
  ['warning', /^WARNING|\d W |<Warning>/],
  ['debug', /^DEBUG|\d [DV] |<Debug>/],
];

/** The lines since the last call. Many device clouds give none, which is no reason to fail a step. */
export async function readDeviceLog(session: WebDriverSession, type: string): Promise<Line[]> {
  type Entry = { timestamp: number; level: string; message: string };
  const entries = await session.post<Entry[]>('/se/log', { type }).catch((): Entry[] => []);
  const counts = new Map<string, number>();
  return entries
    .map(({ timestamp, level, message }): Line => ({
      kind: 'console',
      level: LEVELS.find(([, mark]) => mark.test(`${level} ${message.slice(0, 120)}`))?.[0] ?? 'info',
      text: truncate(message, OBSERVED_TEXT_LIMIT),
      at: timestamp,
    }))
    .reverse()
    .filter(({ level }) => (counts.set(level, (counts.get(level) ?? 0) + 1).get(level) ?? 0) <= LINES_PER_LEVEL)
    .reverse();
}
