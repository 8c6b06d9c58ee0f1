/** Reads the bytes of an HTTP message as text, and the text as a value. */
import { isUtf8 } from 'node:buffer';
import { parse as parseForm } from 'node:querystring';
import { type Json, parseJson, toJson } from '../../../shared/json.ts';
import { messageOf } from '../../../shared/text.ts';

const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };
const XML_OR_HTML_CHARSET = /<(?:\?xml[^>]*encoding|meta[^>]*charset)=["']?([\w-]+)/i;

/** `application/json`, from `Application/JSON; charset=utf-8`. */
export function mediaTypeOf(contentType = ''): string {
  return contentType.replace(/;.*/s, '').trim().toLowerCase();
}

export function isJsonType(mediaType: string): boolean {
  return /[/+]json$/.test(mediaType);
}

/** The text that the bytes hold, in the charset that they declare. Undefined if they are not text. */
export function decodeText(bytes: Buffer, contentType = ''): string | undefined {
  const start = bytes.toString('hex', 0, 3);
  const textual = /^text\/|[/+](?:json|xml)$/.test(mediaTypeOf(contentType));
  const charset =
    Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1] ??
    /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1];
  if (charset !== undefined) return decodeAs(bytes, charset);
  if (isUtf8(bytes) && (textual || !bytes.includes(0))) return bytes.toString();
  if (!textual) return undefined;
  return decodeAs(bytes, XML_OR_HTML_CHARSET.exec(bytes.toString('latin1', 0, 1024))?.[1] ?? 'windows-1252');
}

function decodeAs(bytes: Buffer, charset: string): string {
  try {
    // Streaming avoids a shortcut by which some Node versions read Windows-1252 as Latin-1, and lose the euro sign.
    const decoder = new TextDecoder(charset);
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return bytes.toString();
  }
}

export interface ParsedBody {
  /** JSON or a form as a value, other text as it is, and null for no text. */
  body: Json;
  /** Why text that was declared to be JSON is not. */
  malformed?: string;
}

export function parseBody(text: string, contentType = ''): ParsedBody {
  if (text === '') return { body: null };
  const type = mediaTypeOf(contentType);
  // JSON is often served under another type, or under none.
  if (isJsonType(type) || /^\s*[[{]/.test(text)) {
    try {
      return { body: parseJson(text) };
    } catch (error) {
      if (isJsonType(type)) return { body: text, malformed: messageOf(error) };
    }
  }
  return {
    body: type === 'application/x-www-form-urlencoded' ? toJson(parseForm(text, '&', '=', { maxKeys: 0 })) : text,
  };
}
