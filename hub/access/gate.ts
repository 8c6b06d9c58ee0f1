/** From a bearer token to its caller. */
import { createHash, randomBytes } from 'node:crypto';
import type { TokenRecord, TokenStore } from '../store/tokens.ts';
import { type Caller, OPERATOR } from './caller.ts';

/** How long a hub may go on with the tokens that it last read. */
export const TOKENS_FRESH_MS = 200;

/** Tokens are random and long, so a quick hash is enough, and comparing hashes leaks nothing by its timing. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function newToken(): string {
  return `tl_${randomBytes(32).toString('base64url')}`;
}

export class Gate {
  readonly #store: TokenStore;
  readonly #ownHash: string | undefined;
  #read: { at: number; tokens: Promise<TokenRecord[]> } | undefined;

  /** `own` is the hub's own token, which has full rights. */
  constructor(store: TokenStore, own?: string) {
    this.#store = store;
    this.#ownHash = own && hashToken(own);
  }

  /** Once any token has been made, one is needed: revoking the last must not open the hub. */
  async needsToken(): Promise<boolean> {
    return this.#ownHash !== undefined || (await this.#tokens()).length > 0;
  }

  async identify(token: string | undefined): Promise<Caller | undefined> {
    if (!(await this.needsToken())) return OPERATOR;
    const hash = hashToken(token ?? '');
    if (hash === this.#ownHash) return OPERATOR;
    const found = (await this.#tokens()).find((record) => record.hash === hash && record.revokedAt === undefined);
    return found && { name: found.name, scopes: found.scopes };
  }

  #tokens(): Promise<TokenRecord[]> {
    const at = Date.now();
    if (!this.#read || at - this.#read.at >= TOKENS_FRESH_MS) this.#read = { at, tokens: this.#store.list() };
    return this.#read.tokens;
  }
}
