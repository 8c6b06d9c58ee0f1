/** Whether a message is the run's, where other runs and other people make a system send some too. */
import { tableWord } from '../../shared/footprint.ts';
import { scalarsOf, textOf } from '../../shared/json.ts';
import { type Message, topicOf } from '../../shared/message.ts';
import { ONE_OF_A_KIND } from './named-rows.ts';
import { otherRefsIn } from './refs.ts';
import type { Leaf, RunState } from './state.ts';
import type { Watch } from './watch.ts';

export type Owner = 'run' | 'another' | 'unknown';

/** `asked` is the pattern that is picking messages, if one is. */
export function ownerOf(state: RunState, message: Message, asked = ''): Owner {
  const { ref, traceId } = state.request.header;
  const text = textOf(message).toLowerCase();
  if (text.includes(ref.slice(1).toLowerCase()) || (traceId && text.includes(traceId))) return 'run';
  // An older one is only the name of a record that an earlier run left.
  if (otherRefsIn(text, ref).some((other) => other.recent && !isDealtWith(state, other.ref, asked))) return 'another';
  return state.writers.some((step) => isNamedBy(message, step)) ? 'run' : 'unknown';
}

/** Whether a message that does not show whose it is may be somebody else's. */
export function isShared({ overlapped }: RunState, watch: Watch): boolean {
  return overlapped || watch.shared === true || watch.hasCompany === true;
}

/** This run works with what that one made, as it does with its setup's. */
function isDealtWith({ request, writers }: RunState, ref: string, asked: string): boolean {
  const given = [asked, request.setupRuns ?? [], request.setupOutputs ?? {}, writers.map(({ work }) => work.input)];
  return textOf(given).toLowerCase().includes(ref.slice(1));
}

/** It holds a code that the write's answer gave, or the id of a record that it named and of no other of that sort. */
export function isNamedBy(message: Message, { work: { mentions } }: Leaf): boolean {
  const { ids, codes } = namesIn(message);
  const sorts = new Set([...mentions.values()].flatMap((names) => [...names].map(tableWord)));
  const known = ids.filter(({ sort }) => sort !== '' && sorts.has(sort));
  const isSame = ({ sort, id }: Id): boolean => [...(mentions.get(id) ?? [])].some((name) => tableWord(name) === sort);
  return known.length > 0 ? known.every(isSame) : codes.some((code) => mentions.has(code));
}

interface Id {
  sort: string;
  id: string;
}

function namesIn(message: Message): { ids: Id[]; codes: string[] } {
  const values = [...scalarsOf(message.body)].filter(([value, path]) => value !== null && path.every(isKey));
  const topic = topicOf(message).split(/[^a-z]+/i);
  const ids = values.flatMap(([value, path]): Id[] => {
    const [key = '', parent] = path.map(String).reverse();
    const sorts = /^id$/i.test(key) ? (parent ? [parent] : topic) : (/^(.+?)_?id$/i.exec(key)?.slice(1) ?? []);
    return sorts.map((sort) => ({ sort: tableWord(sort), id: textOf(value) }));
  });
  const linked = [...textOf(message.links ?? '').matchAll(/\/([a-z_-]+)\/(\d+)\b/gi)];
  const words = textOf([message.subject ?? '', message.text ?? '']).match(/[\w-]{10,}/g) ?? [];
  return {
    ids: [...ids, ...linked.slice(0, 1).map(([, sort = '', id = '']) => ({ sort: tableWord(sort), id }))],
    codes: words.filter((word) => ONE_OF_A_KIND.test(word)),
  };
}

/** A list may hold everyone's latest. */
function isKey(key: string | number): boolean {
  return typeof key === 'string';
}
