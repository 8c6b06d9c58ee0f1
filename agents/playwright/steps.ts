/**
 * Where a test's steps begin, and what they are called. Both follow from the commands so far and from nothing later,
 * so a run that fails half way has the same ids as one that passes.
 */
import { isSafeMethod } from '../../shared/call-pattern.ts';
import { endpointOf } from '../../shared/endpoint.ts';
import { unused } from '../../shared/text.ts';
import { actionOf, isRequest } from './actions.ts';
import type { Command, Recording, TestLayer } from './recording.ts';

const LONGEST_ID = 40;

/** Each request is a step, and so is each visit to an address, with all that is done from there. */
export function beginsStep(command: Command, current: Recording | undefined): boolean {
  if (!current) return true;
  // What is sent while another command is under way cannot be told apart from it.
  if (current.commands.some(({ endedAt = Infinity }) => endedAt > command.startedAt)) return false;
  if (isRequest(command)) return !isPoll(command, current);
  return current.layer === 'request' || actionOf(command) === 'goto';
}

/** How often a test asks again differs from run to run. */
function isPoll({ params, place }: Command, { layer, commands }: Recording): boolean {
  const last = commands.at(-1);
  const isAgain = JSON.stringify([params, place]) === JSON.stringify([last?.params, last?.place]);
  return layer === 'request' && methodOf({ params }) === 'GET' && isAgain;
}

export function layerOf(command: Command): TestLayer {
  return isRequest(command) ? 'request' : 'page';
}

export function methodOf({ params }: Pick<Command, 'params'>): string {
  return typeof params.method === 'string' ? params.method.toUpperCase() : 'GET';
}

export function asksOnly(request: Command): boolean {
  return isSafeMethod(methodOf(request));
}

/** `POST /api/login`, `/checkout`, or just `page` for a step that goes on where the page is. */
export function titleOf(first: Command | undefined): string {
  const { url } = first?.params ?? {};
  if (!first || typeof url !== 'string' || /^(?:about|data|blob):/.test(url)) return 'page';
  const path = url.replace(/^\w+:\/\/[^/]*|[?#].*/gs, '').replace(/^\.?\/?/, '/');
  return isRequest(first) ? `${methodOf(first)} ${path}` : path;
}

export class StepIds {
  /** Keeps its ids apart from those that a test gives. */
  prefix = '';
  readonly #taken = new Set<string>();

  get taken(): string[] {
    return [...this.#taken];
  }

  take(id: string): void {
    this.#taken.add(id);
  }

  /** `title` must be masked already: an id never is. What has a digit or a mark in it may differ next time. */
  next(title: string): string {
    const [, method = '', url] = /^([A-Z]+ )?(\/.*)$/s.exec(title) ?? [];
    const steady = url ? method + endpointOf({ method: '', url }, '*') : title.replace(/\[[^\]]*\]|\S*\d\S*/g, '');
    const words = steady
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z][a-z\d]*/g);
    const stem = this.prefix + (words?.join('_').slice(0, LONGEST_ID) ?? (url ? 'home' : 'step'));
    return unused(stem, this.#taken);
  }
}
