/**
 * The one place where secrets are hidden. A hidden value leaves a mark that says what was there, such as
 * `[secret:SHOP_PASSWORD]` or `[cookie:sid@buyer]`, so that observers can reason about it without seeing it.
 */
import { digitsOf, isNumeric, isObject, type Json } from './json.ts';
import { OBSERVED_TEXT_LIMIT } from './observation.ts';

export interface Mark {
  kind: 'secret' | 'password' | 'token' | 'cookie' | 'card';
  /** The secret's, field's or cookie's name; a card's last four digits. */
  name: string;
  /** Whose traffic it was first seen in. */
  actor?: string;
}

const MARK = /\[(secret|password|token|cookie|card):([\w.-]+)(?:@([^\]\s]+))?\]/g;
const CARD = /(?<![\w.-])(?:[3-6]\d{14,15}|[3-6]\d{3}([ +-]|%20)(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{5}))(?![\w-]|\.\d)/g;
/** Shorter values are hidden only where they stand as a word of their own. */
const SHORT = 6;

export function marksIn(text: string): Mark[] {
  return [...text.matchAll(MARK)].map(([, kind, name = '', actor]) => ({ kind: kind as Mark['kind'], name, actor }));
}

function formatMark({ kind, name, actor }: Mark): string {
  return `[${kind}:${name.replace(/[^\w.-]/g, '_')}${actor ? `@${actor.replace(/[\]\s]/g, '_')}` : ''}]`;
}

export class Masker {
  /** Each form of each known value, with its mark. */
  readonly #forms = new Map<string, string>();
  readonly #values = new Map<string, string>();
  readonly #cards: boolean;
  #pattern: RegExp | undefined;

  constructor({ cards = true } = {}) {
    this.#cards = cards;
  }

  /** Hides `value` from now on. The first mark that it is given stays. */
  add(value: string, mark: Mark): void {
    if (value.trim() === '' || this.#forms.has(value) || marksIn(value).length > 0) return;
    this.#values.set(value, formatMark(mark));
    for (const form of formsOf(value)) if (!this.#forms.has(form)) this.#forms.set(form, formatMark(mark));
    this.#pattern = undefined;
  }

  /** The known secrets that `text` holds as they are. */
  secretsIn(text: string): string[] {
    return [...this.#values.keys()].filter((value) => text.includes(value));
  }

  text(text: string): string {
    const masked =
      this.#forms.size === 0
        ? text
        : this.#maskCutOff(text.replace(this.#regex(), (form) => this.#forms.get(form) ?? form));
    if (!this.#cards || masked.length < 15) return masked;
    return masked.replace(CARD, (card) =>
      passesLuhn(card) ? formatMark({ kind: 'card', name: card.slice(-4) }) : card,
    );
  }

  /** Returns `value` itself where it holds nothing to hide. */
  json(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (isNumeric(value)) return (digitsOf(value).length >= 4 && this.#values.get(digitsOf(value))) || value;
    if (Array.isArray(value))
      return unlessSame(
        value,
        value.map((item) => this.json(item)),
      );
    if (!isObject(value)) return value;
    const entries = Object.entries(value);
    const masked = entries.map(([key, item]) => [key.length >= 12 ? this.text(key) : key, this.json(item)] as const);
    return masked.every(([key, item], at) => key === entries[at]?.[0] && item === entries[at][1])
      ? value
      : Object.fromEntries(masked);
  }

  #regex(): RegExp {
    const alternatives = (): string[] =>
      [...this.#forms.keys()]
        .sort((a, b) => b.length - a.length)
        .map((form) => {
          const literal = form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
          return form.length < SHORT ? `(?<![A-Za-z\\d])${literal}(?![A-Za-z\\d])` : literal;
        });
    // A mark matches first, and stands for itself, so that masking twice changes nothing.
    return (this.#pattern ??= new RegExp([MARK.source, ...alternatives()].join('|'), 'g'));
  }

  /** A message or a body that was cut short may end in the first part of a secret. */
  #maskCutOff(text: string): string {
    const cutAtEnd = text.length > OBSERVED_TEXT_LIMIT / 2;
    if (!cutAtEnd && !text.includes('…')) return text;
    const pieces = text.split('…');
    return pieces.map((piece, at) => (cutAtEnd || at < pieces.length - 1 ? this.#maskTail(piece) : piece)).join('…');
  }

  #maskTail(piece: string): string {
    for (const [value, mark] of this.#values) {
      const opening = value.slice(0, SHORT);
      for (let at = piece.indexOf(opening, piece.length - value.length); at >= 0; at = piece.indexOf(opening, at + 1)) {
        if (value.length > SHORT && value.startsWith(piece.slice(at))) return piece.slice(0, at) + mark;
      }
    }
    return piece;
  }
}

function unlessSame(original: Json[], copy: Json[]): Json[] {
  return copy.every((item, at) => item === original[at]) ? original : copy;
}

const HTML_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const wellFormed = bytes.toString();
  const json = JSON.stringify(value).slice(1, -1);
  const escaped = [
    encodeURIComponent(wellFormed),
    encodeURI(wellFormed),
    new URLSearchParams({ v: value }).toString().slice(2),
    json,
    JSON.stringify(json).slice(1, -1),
    json.replaceAll('/', '\\/'),
    json.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`),
    value.replace(/[&<>"']/g, (char) => HTML_ESCAPES[char] ?? char),
  ];
  // Inside longer base64, as in a Basic header, the value starts at any of three offsets. Edge characters vary.
  const embedded = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const base64 = [bytes.toString('base64'), ...embedded].filter((form) => form.length >= SHORT);
  return [value, ...escaped, ...base64, ...base64.map((form) => form.replaceAll('+', '-').replaceAll('/', '_'))];
}

function passesLuhn(card: string): boolean {
  const digits = card.replaceAll('%20', '').replace(/\D/g, '').split('').reverse().map(Number);
  return (
    digits.reduce((sum, digit, at) => sum + (at % 2 === 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0)), 0) % 10 === 0
  );
}
