/** Mail that a Mailpit holds. It is only read: nothing there is deleted, or marked as read. */
import * as z from 'zod';
import { textOf } from '../../../shared/json.ts';
import { resolveUrl } from '../../../shared/system.ts';
import type { HttpResponse } from '../../drivers/http/message.ts';
import { isStepFailure, StepFailure } from '../../kit/failure.ts';
import { CONNECT_MS, MAX_KEPT } from '../limits.ts';
import { mailOf } from '../mail.ts';
import type { Open } from '../source.ts';
import { quietClient, turnedAway } from './over-http.ts';

const people = z.array(z.object({ Address: z.string() })).nullable();
const summary = z.object({ ID: z.string(), Created: z.string(), To: people, Cc: people, Bcc: people });
const listing = z.object({ messages: z.array(summary) });

type Summary = z.output<typeof summary>;

const PAGE = 50;

export const openMailpit: Open = async (system, listener, step) => {
  const base = textOf(system.settings.mailpit ?? '');
  const get = async (path: string): Promise<HttpResponse> => {
    const client = quietClient(system, new URL(base), step, AbortSignal.timeout(CONNECT_MS));
    const answer = await client.send({ method: 'GET', url: resolveUrl(base, `/api/v1/${path}`) });
    if (answer.status !== 200) throw turnedAway(system, answer.status);
    return answer;
  };
  /** The newest first. */
  const list = async (start: number): Promise<Summary[]> => {
    return listing.parse((await get(`messages?start=${start}&limit=${PAGE}`)).body).messages;
  };

  const before = await list(0).catch((error: unknown) => {
    if (isStepFailure(error) && ['auth', 'setup', 'unreachable'].includes(error.error.kind)) throw error;
    throw new StepFailure('setup', `\`${system.name}\` does not answer as a Mailpit does.`, {
      hint: 'Give the address of its web page, such as http://127.0.0.1:8025, and not its port for SMTP.',
    });
  });
  const known = new Set(before.map(({ ID }) => ID));
  // By its own clock. Others may delete the mails that were listed, and older ones then take their place.
  const since = Date.parse(before[0]?.Created ?? '') || 0;
  const isNew = ({ ID, Created }: Summary): boolean => !known.has(ID) && Date.parse(Created) >= since;

  const fetchNew = async (): Promise<void> => {
    const news: Summary[] = [];
    for (let start = 0; news.length === start && start <= MAX_KEPT; start += PAGE)
      news.push(...(await list(start)).filter(isNew));
    for (const { ID, To, Cc, Bcc } of news.reverse()) {
      if (known.has(ID)) continue;
      known.add(ID);
      const recipients = [To, Cc, Bcc].flatMap((some) => some ?? []).map(({ Address }) => Address);
      listener.hear(await mailOf((await get(`message/${encodeURIComponent(ID)}/raw`)).bytes, recipients));
    }
  };
  let turn = Promise.resolve();
  return { catchUp: () => (turn = turn.then(fetchNew)), close: async () => {} };
};
