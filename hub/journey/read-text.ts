import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Iconv from 'iconv-lite';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';

/** Reads a text file as editors and spreadsheets save them, with its line ends made `\n`. */
export function readText(file: string, maxBytes: number): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Refusal('no-file', `There is no file ${file}.`, 'Check the path.');
  if (stats.size > maxBytes) throw tooLarge(stats.size, maxBytes);
  try {
    return decode(readFileSync(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new Refusal('unreadable', `${file} cannot be read: ${messageOf(error)}`, 'Check its permissions.');
  }
}

export function tooLarge(bytes: number, maxBytes: number): Refusal {
  return new Refusal(
    'too-large',
    `The file is ${(bytes / 1e6).toFixed(1)} MB; the limit is ${maxBytes / 1e6} MB.`,
    'Split it up.',
  );
}

function decode(bytes: Buffer): string {
  const wide = bytes.includes(0);
  if (!wide && isUtf8(bytes)) return new TextDecoder().decode(bytes);
  // Node's own decoder takes Windows-1252 for Latin-1, and would lose the euro sign.
  const iconv = createRequire(import.meta.url)('iconv-lite') as typeof Iconv;
  return iconv.decode(bytes, wide ? 'utf-16' : 'windows-1252');
}
