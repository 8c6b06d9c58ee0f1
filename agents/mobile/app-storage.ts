/** The files that an app keeps, as the `storage` of a `screen` observation. */
import { OBSERVED_TEXT_LIMIT, type ObservationOf } from '../../shared/observation.ts';
import { truncate } from '../../shared/text.ts';
import { WebDriverError, type WebDriverSession } from './webdriver.ts';

/** A text entry of Android's shared preferences, or of a property list in XML. */
const ENTRY = /<string name="([^"]*)">([^<]*)<|<key>([^<]*)<\/key>\s*<string>([^<]*)</g;

/** Undefined where the device gives none of them, as it does for any build that cannot be debugged. */
export async function readAppStorage(
  session: WebDriverSession,
  paths: readonly string[],
): Promise<ObservationOf<'screen'>['storage']> {
  const files: [string, Record<string, string>][] = [];
  for (const remotePath of paths) {
    try {
      const base64 = await session.execute<string>('mobile: pullFile', { remotePath });
      files.push([remotePath, entriesOf(Buffer.from(base64, 'base64').toString())]);
    } catch (error) {
      if (!(error instanceof WebDriverError)) throw error;
    }
  }
  return files.length > 0 ? Object.fromEntries(files) : undefined;
}

/** By key where the format has keys, since masking knows a token by its name. */
function entriesOf(text: string): Record<string, string> {
  const entries = [...text.matchAll(ENTRY)].map((found) => [found[1] ?? found[3], found[2] ?? found[4] ?? ''] as const);
  const kept = entries.length > 0 ? entries : [['content', text] as const];
  return Object.fromEntries(kept.map(([key, value]) => [key, truncate(value, OBSERVED_TEXT_LIMIT)]));
}
