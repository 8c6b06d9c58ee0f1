import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { CREDENTIALS } from '../credentials.ts';
import type { Services } from '../services.ts';

export function mailRoutes({ mailbox }: Services): Hono {
  return new Hono()
    .use(bearerAuth({ token: CREDENTIALS.MAIL_TOKEN }))
    .get('/messages', (c) => c.json({ messages: mailbox.sentTo(c.req.query('to') ?? '') }));
}
