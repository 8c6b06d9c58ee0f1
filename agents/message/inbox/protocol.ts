/**
 * Only one process can have a port, and the shards of a suite are several. So an inbox's port belongs to a keeper of its
 * own, which passes what comes to each process that asks, and ends with the last of them. They speak lines of JSON, over
 * a socket that only this user can open.
 */
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** `listen` is answered with `synced`, after all that came before it. `rest`: no run of this process is listening. */
export type Request = 'listen' | 'rest';

/** Bytes are in base64. */
export type Notice =
  | { kind: 'synced' | 'company' }
  | { kind: 'refused'; reason: string }
  | { kind: 'mail'; recipients: string[]; bytes: string }
  | { kind: 'webhook'; method: string; url: string; headers: Record<string, string>; bytes: string };

export interface InboxAddress {
  protocol: string;
  host: string;
  port: number;
}

export function inboxAddress(inbox: string): InboxAddress {
  const { protocol, hostname, port } = new URL(inbox);
  // `localhost` may stand for ::1 here and for 127.0.0.1 in the sender, which tries both more often than not.
  const host = hostname === 'localhost' ? '127.0.0.1' : hostname.replace(/^\[|\]$/g, '');
  return { protocol, host, port: Number(port || 80) };
}

export function keeperSocket({ protocol, host, port }: InboxAddress): string {
  const name = `inbox-${createHash('sha256').update(`${protocol} ${host} ${port}`).digest('hex').slice(0, 12)}`;
  const user = process.getuid?.();
  if (user === undefined) return `\\\\.\\pipe\\throughline-${name}`;
  const folder = join(tmpdir(), `throughline-${user}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const made = lstatSync(folder);
  if (made.uid !== user || (made.mode & 0o077) !== 0) throw new Error(`${folder} is open to other users; remove it`);
  return join(folder, name);
}
