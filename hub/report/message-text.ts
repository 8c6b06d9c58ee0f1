import { textOf, valueAt } from '../../shared/json.ts';
import { isMail } from '../../shared/message.ts';
import type { ObservationOf } from '../../shared/observation.ts';

const MOST_LINKS = 10;

/** Who got what, and then what it says. */
export function describeMessage({ system, sent, content }: ObservationOf<'message'>): [string, ...string[]] {
  const { topic = '', subject = '', to = [], body, text = '' } = content;
  if (isMail(content))
    return [
      `${system}: "${textOf(subject)}" to ${[to].flat().map(textOf).join(', ')}`,
      textOf(text).replace(/\s*\n\s*/g, ' · '),
      ...[content.links ?? []]
        .flat()
        .slice(0, MOST_LINKS)
        .map((link) => `link: ${textOf(link)}`),
      ...[content.attachments ?? []].flat().map((file) => `attached: ${textOf(valueAt(file, ['filename']) ?? '')}`),
    ];
  const head = system === undefined ? `the page ${sent ? 'sent' : 'got'} a frame on` : `${system}:`;
  return [
    `${head} ${textOf(topic)}`,
    'bytes' in content ? `${textOf(content.bytes ?? 0)} bytes` : textOf(body ?? text),
  ];
}
