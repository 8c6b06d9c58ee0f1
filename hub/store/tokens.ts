/** Bearer tokens. Only their hashes are kept. */
import type { Driver } from './driver.ts';

export interface TokenRecord {
  name: string;
  hash: string;
  scopes: string[];
  createdAt: number;
  revokedAt?: number;
}

export class TokenStore {
  readonly #driver: Driver;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** False if the name is taken. A revoked token keeps its name, since runs record it. */
  add({ name, hash, scopes, createdAt }: TokenRecord): Promise<boolean> {
    return this.#driver.transact([
      [
        'insert into tokens (name, hash, scopes, created_at) values (?, ?, ?, ?)',
        [name, hash, scopes.join(' '), createdAt],
      ],
    ]);
  }

  /** False if there is no such token. */
  async revoke(name: string, at: number): Promise<boolean> {
    return (
      (
        await this.#driver.query(
          'update tokens set revoked_at = coalesce(revoked_at, ?) where name = ? returning name',
          [at, name],
        )
      ).length > 0
    );
  }

  async list(): Promise<TokenRecord[]> {
    const rows = await this.#driver.query<Omit<TokenRecord, 'scopes'> & { scopes: string }>(
      'select name, hash, scopes, created_at as "createdAt", revoked_at as "revokedAt" from tokens order by name',
    );
    return rows.map((row) => ({ ...row, scopes: row.scopes.split(' '), revokedAt: row.revokedAt ?? undefined }));
  }
}
