/** A mail as it was sent, decoded to what its reader would see. */
import { domainToUnicode } from 'node:url';
import { convert, type FormatCallback } from 'html-to-text';
import PostalMime, { type Attachment, decodeWords } from 'postal-mime';
import { decode } from '../../shared/decode.ts';
import { heldKey, type JsonObject, mapScalars } from '../../shared/json.ts';
import type { Message } from '../../shared/message.ts';
import { groupBy } from '../../shared/group-by.ts';
import { decodeText } from '../drivers/wire/content.ts';

const LONGEST_ATTACHED_TEXT = 2 ** 20;
/** A sentence's own punctuation, or a bracket that it did not open, is not part of an address. */
const LINK = /\bhttps?:\/\/(?:[^\s<>"()[\]\u3000-\u303f\uff00-\uff65“”«»]|\([^\s<>"()]*\)|\[[^\s<>"[\]]*\])+/gi;
const TRAILING = /[.,;:!?'*]+$/;

/** `recipients` are those that it was delivered to, which its headers need not name. */
export async function mailOf(raw: Buffer, recipients: string[]): Promise<Message> {
  const mail = await PostalMime.parse(raw, { rfc822Attachments: true });
  const { html = '', subject = '', from } = mail;
  const page = readHtml(html);
  const text = (mail.text?.trim() ? mail.text : page.text).replaceAll('\r\n', '\n').trimEnd();
  const headers = [...groupBy(mail.headers, ({ key }) => key)].map(([key, same]) => [
    heldKey(key),
    same.map(({ value }) => decodeWords(value)).join(', '),
  ]);
  const read = {
    from: inUnicode(from?.address ?? ''),
    to: [...new Set(recipients.map(inUnicode))],
    subject,
    text,
    html,
    links: [...new Set([...page.links, ...(text.match(LINK) ?? []).map((link) => link.replace(TRAILING, ''))])],
    attachments: mail.attachments.map(attachmentOf),
    headers: Object.fromEntries(headers) as JsonObject,
  };
  return mapScalars(read, (value) =>
    typeof value === 'string' ? value.replace(CONTROLS, asWindows1252) : value,
  ) as Message;
}

/** Some releases of Node, 20 among them, decode Windows-1252 as Latin-1, which has control codes for € and quotes. */
const CONTROLS = /[\u0080-\u009f]+/g;

function asWindows1252(controls: string): string {
  return decode(Buffer.from(controls, 'latin1'), { charset: 'windows-1252' });
}

function inUnicode(address: string): string {
  return address.replace(/(?<=@)\S*xn--\S*$/i, (domain) => domainToUnicode(domain) || domain);
}

function readHtml(html: string): { text: string; links: string[] } {
  const links: string[] = [];
  const link: FormatCallback = (element, walk, builder) => {
    const { href = '' } = (element.attribs ?? {}) as { href?: string };
    if (/^\s*(?!mailto:|tel:)[a-z][a-z\d+.-]*:/i.test(href)) links.push(href.trim());
    walk(element.children, builder);
  };
  const asWritten = { uppercase: false };
  const text = convert(html, {
    wordwrap: false,
    formatters: { link },
    selectors: [
      { selector: 'a', format: 'link' },
      ...UNSEEN.map((selector) => ({ selector, format: 'skip' })),
      ...['tr', 'td', 'th'].map((selector) => ({ selector, format: 'block', options: CELL })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: asWritten })),
    ],
  });
  return { text, links };
}

/** Most mails begin with a hidden line, for the reader's list of mails to show. */
const UNSEEN = ['img', '[hidden]', '[style*="display:none" i]', '[style*="display: none" i]'];

/** Mails are laid out with tables, whose cells would otherwise run together. */
const CELL = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

function attachmentOf({ filename, mimeType, content }: Attachment): JsonObject {
  const bytes = Buffer.from(content as ArrayBuffer);
  const text = bytes.length <= LONGEST_ATTACHED_TEXT ? decodeText(bytes, mimeType) : undefined;
  return { filename: filename ?? '', type: mimeType, bytes: bytes.length, ...(text !== undefined && { text }) };
}
