import { randomInt } from 'node:crypto';
import { Hono } from 'hono';
import * as z from 'zod';
import { ACCOUNTS, CREDENTIALS } from '../credentials.ts';
import { bodyOf, refuse } from '../requests.ts';
import type { Services } from '../services.ts';

const CODE_LIFE_MS = 10 * 60_000;
const email = z.email().toLowerCase();

export function signInRoutes({ db, sessions, mailbox }: Services): Hono {
  return new Hono()
    .post('/login', async (c) => {
      const { user, password } = await bodyOf(c, z.object({ user: z.string(), password: z.string() }));
      if (!ACCOUNTS.includes(user) || password !== CREDENTIALS.SHOP_PASSWORD) refuse(401, 'Wrong user or password.');
      return c.json(sessions.start(c, user));
    })
    .post('/codes', async (c) => {
      const { email: to } = await bodyOf(c, z.object({ email }));
      const code = String(randomInt(100_000, 1_000_000));
      db.prepare('insert or replace into codes values (?, ?, ?)').run(to, code, Date.now() + CODE_LIFE_MS);
      mailbox.send({ to, subject: 'Your sign-in code', text: `Your code is ${code}. It works once.` });
      return c.body(null, 204);
    })
    .post('/login/code', async (c) => {
      const given = await bodyOf(c, z.object({ email, code: z.string() }));
      // A wrong guess spends the code too, so it cannot be found by trying.
      const spend = db.prepare('delete from codes where email = ? and expires_at > ? returning code').pluck();
      if (spend.get(given.email, Date.now()) !== given.code) refuse(401, 'That code is wrong, or has been used.');
      return c.json(sessions.start(c, given.email));
    })
    .post('/logout', (c) => {
      sessions.end(c);
      return c.body(null, 204);
    });
}
