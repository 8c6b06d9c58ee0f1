import { randomBytes } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { Carts } from './carts.ts';
import type { Db } from './database.ts';

export interface Session {
  user: string;
  cart: string;
}

const COOKIE = 'session';
const FLAGS = { httpOnly: true, sameSite: 'Lax', path: '/' } as const;

export class Sessions {
  constructor(
    private readonly db: Db,
    private readonly carts: Carts,
  ) {}

  /** Each sign-in has a cart of its own, so two runs as one customer never meet. */
  start(c: Context, user: string): Session {
    const token = randomBytes(24).toString('base64url');
    const cart = this.carts.open(user);
    this.db.prepare('insert into sessions values (?, ?, ?)').run(token, user, cart);
    setCookie(c, COOKIE, token, FLAGS);
    return { user, cart };
  }

  of(c: Context): Session | undefined {
    return this.db
      .prepare<[string], Session>('select user, cart from sessions where token = ?')
      .get(getCookie(c, COOKIE) ?? '');
  }

  /** Moves the session on to an empty cart, once its last has become an order. */
  renewCart({ user, cart }: Session): string {
    const next = this.carts.open(user);
    this.db.prepare('update sessions set cart = ? where cart = ?').run(next, cart);
    return next;
  }

  end(c: Context): void {
    this.db.prepare('delete from sessions where token = ?').run(deleteCookie(c, COOKIE, FLAGS) ?? '');
  }
}
