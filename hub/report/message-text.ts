import { textOf } from '../../shared/json.ts';
import { isMail } from '../../shared/message.ts';
import type { ObservationOf } from '../../shared/observation.ts';

/** Who got what, and then what it says. */
export function describeMessage({ system, sent, content }: ObservationOf<'message'>): [string, string] {
  const { topic = '', subject = '', to = [], body, text = '' } = content;
  if (isMail(content))
    return [
      `${system}: "${textOf(subject)}" to ${[to].flat().map(textOf).join(', ')}`,
      textOf(text).replace(/\s*\n\s*/g, ' · '),
    ];
  const head = system === undefined ? `the page ${sent ? 'sent' : 'got'} a frame on` : `${system}:`;
  return [
    `${head} ${textOf(topic)}`,
    'bytes' in content ? `${textOf(content.bytes ?? 0)} bytes` : textOf(body ?? text),
  ];
}
