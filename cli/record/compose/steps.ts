/** Moves in steps: one for each page and each write, named for what it does. */
import { unused } from '../../../shared/text.ts';
import type { Request } from '../../../agents/web/recorder/happening.ts';
import { isId } from '../../../agents/web/recorder/ids.ts';
import { gestureOf, looks, type Move } from './moves.ts';
import { snake } from './names.ts';
import { isPassword } from './secrets.ts';

export interface Step {
  id: string;
  moves: Move[];
  /** The move that ends it, by a write or by leading to another page. */
  closer?: Move;
  kind: 'sign-in' | 'write' | 'other';
  /** What it is about, such as `issue`. */
  noun: string;
}

const SENDING = ['click', 'doubleClick', 'press', 'drag'];

/** `isPrivate` says which words must stay out of an id. */
export function stepsOf(moves: Move[], isPrivate: (words: string) => boolean): Step[] {
  const groups: Move[][] = [];
  for (const move of moves) {
    const open = groups.at(-1);
    const isOver = open?.some(closes) || (move.deed.verb === 'goto' && open?.some((each) => gestureOf(each)));
    if (open && (looks(move) || !isOver)) open.push(move);
    else groups.push([move]);
  }
  const typed = moves.flatMap((move) => (move.deed.verb === 'fill' ? snake(String(gestureOf(move)?.value)) || [] : []));
  const isFit = (words: string): boolean => !isPrivate(words) && !typed.includes(snake(words));
  const ids = new Set<string>();
  return groups.map((group) => {
    const closer = group.find(closes);
    const write = closer && writeOf(closer);
    const kind = write ? (signsIn(group) ? 'sign-in' : 'write') : 'other';
    const last = group.findLast((move) => move.to !== undefined)?.to ?? group[0]?.from ?? '';
    const noun =
      [write?.url, closer?.from && write ? closer.from : last].map((url) => nounOf(url, isFit)).find(Boolean) ?? 'page';
    const step = { moves: group, closer, kind, noun } as const;
    return { ...step, id: unused(nameOf(step, isFit), ids) };
  });
}

/** A list that asks the server to draw the form again has sent nothing yet. */
export function writeOf(move: Move): Request | undefined {
  const writes = move.requests.filter((request) => request.writes);
  return writes.find(({ document }) => document) ?? (SENDING.includes(move.deed.verb) ? writes[0] : undefined);
}

export function changesPage({ from, to, requests }: Move): boolean {
  return to !== undefined && (requests.some(({ document }) => document) || routeOf(to) !== routeOf(from));
}

/** The address without what only says how to show the page. */
export function routeOf(url: string): string {
  return url.replace(/[?;][^#]*/g, '').replace(/#(?![!/]).*/, '');
}

function closes(move: Move): boolean {
  return gestureOf(move) !== undefined && (writeOf(move) !== undefined || changesPage(move));
}

/** A form that makes an account has more fields, or asks for a new password. */
function signsIn(moves: Move[]): boolean {
  const fields = moves.flatMap((move) => (move.deed.verb === 'fill' ? (gestureOf(move) ?? []) : []));
  const passwords = fields.filter(isPassword);
  return passwords.length === 1 && fields.length <= 2 && !passwords[0]?.field?.autocomplete?.includes('new-');
}

function nounOf(url: string | undefined, isFit: (words: string) => boolean): string | undefined {
  if (!url) return undefined;
  const parts = routeOf(url)
    .split('/')
    .slice(3)
    .map((part) => part.replace(/\.(?:json|js|html?)$/, ''));
  const isNoun = (part: string): boolean =>
    /^[a-z][a-z_-]+$/i.test(part) &&
    !isId(part) &&
    isFit(part) &&
    !/^(?:new|edit|create|update|index|graphql)$|api$/i.test(part);
  const noun = parts.findLast(isNoun);
  return (
    noun &&
    snake(noun)
      .replace(/ies$/, 'y')
      .replace(/(?<![sui])s$/, '')
  );
}

function nameOf({ moves, closer, kind, noun }: Omit<Step, 'id'>, isFit: (words: string) => boolean): string {
  if (kind === 'sign-in') return 'sign_in';
  const gesture = gestureOf(closer);
  const said = gesture && gesture.verb !== 'press' && isFit(gesture.words) ? snake(gesture.words) : '';
  const words = said.split('_').length <= 3 && !/\d/.test(gesture?.words ?? '') ? said : '';
  if (kind === 'write') {
    const operation = snake((closer && writeOf(closer)?.operation) ?? '').replace(/_mutation$/, '');
    if (operation.includes('_')) return operation;
    return words.includes('_') ? words : `${words === noun ? 'send' : words || 'send'}_${noun}`;
  }
  if (gesture?.verb === 'press' && closer?.to?.includes('?')) return 'search';
  if (/^(?:sign|log)_?out$/.test(words)) return 'sign_out';
  if (closer) return `open_${words || noun}`;
  const verbs = moves.map(({ deed }) => deed.verb);
  return `${verbs.includes('fill') ? 'fill' : moves.some(looks) ? 'check' : verbs.includes('click') ? 'use' : 'open'}_${noun}`;
}
