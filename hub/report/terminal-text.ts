import { isAbsolute, relative } from 'node:path';
import picocolors from 'picocolors';
import type { Place } from '../../shared/events.ts';

export type Colors = ReturnType<typeof picocolors.createColors>;

export function colorsFor(stream: { isTTY?: boolean }): Colors {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  return picocolors.createColors(
    !NO_COLOR && (FORCE_COLOR === undefined ? stream.isTTY === true : FORCE_COLOR !== '0'),
  );
}

/** A system's text on one line, with nothing in it that a terminal, or a CI log reader, would obey. */
export function plain(text: string): string {
  return text
    .replace(/[\r\n]\s*/g, ' ')
    .replace(/#(?=#\w*\[)|(?<=^\s{0,20}):(?=:)/g, '$&\u2060')
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) =>
      char === '\t' ? ' ' : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** From the working folder, where the file is below it. */
export function shortPath(file: string): string {
  const short = relative(process.cwd(), file);
  return short.startsWith('..') || isAbsolute(short) ? file : short;
}

export function formatPlace({ file, line, column }: Place): string {
  return `${shortPath(file)}:${line}:${column}`;
}
