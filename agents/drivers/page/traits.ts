/** What can be told about a list of actions before it runs, while any value may still be a `${…}`. */
import { parseDuration } from '../../../shared/duration.ts';
import { isObject, type Json, type JsonObject, type Path, scalarsOf, textOf, valueAt } from '../../../shared/json.ts';
import type { StepTraits } from '../../../shared/manifest.ts';
import { truncate } from '../../../shared/text.ts';
import { ACTION_NAMES, type ActionName, onlyLooks, RESULT_KEYS, withOptionalOutside } from './actions.ts';
import { codeIn } from './own-code.ts';
import { givesNothing } from './script.ts';
import { DEFAULT_WAIT_MS, NAVIGATION_WAIT_MS } from './settings.ts';
import { WORD_KEYS } from './target.ts';

/** Room for a browser or a device to start, on top of what the actions may wait. */
const START_MS = 60_000;

const SCRIPT_HINT =
  'Write a function, and pass values in `with`: { script: "(id) => …", with: "${order.id}" }. For JavaScript\'s own ${, write $${.';

interface Written {
  /** Undefined when the whole action is a `${…}`. */
  name: ActionName | undefined;
  args: Json | undefined;
  entry: JsonObject;
}

function actionsIn(input: Json): Written[] {
  return (Array.isArray(input) ? input : [input]).map((item): Written => {
    const entry = isObject(item) ? withOptionalOutside(item) : {};
    const name = ACTION_NAMES.find((known) => known in entry);
    return { name, args: name && entry[name], entry };
  });
}

export function pageTraits(input: Json, settings: JsonObject): StepTraits {
  const actions = actionsIn(input);
  const wait = durationOf(settings.wait) ?? DEFAULT_WAIT_MS;
  const waitOf = ({ name, entry }: Written): number =>
    durationOf(entry.timeout) ?? (name === 'goto' ? Math.max(wait, NAVIGATION_WAIT_MS) : wait);
  return {
    title: titleOf(actions),
    effect: actions.every(({ name }) => name && onlyLooks(name)) ? 'read' : 'write',
    resultKeys: resultKeysOf(actions),
    urlPaths: actions.flatMap(({ name }, index): Path[] => (name === 'goto' ? [[index, name]] : [])),
    files: actions.flatMap(({ entry }, index) =>
      [...scalarsOf(valueAt(entry, ['upload', 'file']), [index, 'upload', 'file'])].map(([, path]) => path),
    ),
    regexPaths: regexPathsIn(input, []),
    literal: actions.flatMap(({ name, args }, index) =>
      name === 'evaluate' ? { path: [index, name, ...(isObject(args) ? ['script'] : [])], hint: SCRIPT_HINT } : [],
    ),
    code: actions.flatMap(({ name, args }, index) => {
      const code = codeIn(name, args);
      return code ? { path: [index, name ?? ''], ...code } : [];
    }),
    weak: [...slashedIn(input), ...valuelessIn(actions)],
    seesCalls: true,
    readsScreen: true,
    checks: actions.some(({ name, entry }) => /^(see|notSee|waitFor)$/.test(name ?? '') && !entry.optional),
    timeoutMs: actions.reduce((total, action) => total + waitOf(action), START_MS),
  };
}

/** The actions that only the browser and the emulated phone can do. */
export function unfitForDevices(input: Json): NonNullable<StepTraits['unfit']> {
  return actionsIn(input).flatMap(({ name, args }, index) => {
    const takes = name === 'waitFor' && valueAt(args, ['as']) !== undefined;
    if (!takes && name !== 'stub' && name !== 'clock') return [];
    return {
      path: [index, name],
      message: `${takes ? '`waitFor` with `as`' : `\`${name}\``} cannot be used on a device.`,
      hint: 'It needs the browser or the emulated phone: a system with a `url`, and no `appium`.',
    };
  });
}

function regexPathsIn(value: Json, path: Path): Path[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => regexPathsIn(item, [...path, index]));
  if (!isObject(value) || path[1] === 'stub' || path[1] === 'evaluate') return [];
  const own = value.regex === true ? WORD_KEYS.filter((key) => key in value).map((key) => [...path, key]) : [];
  return [...own, ...Object.entries(value).flatMap(([key, inner]) => regexPathsIn(inner, [...path, key]))];
}

function slashedIn(input: Json): NonNullable<StepTraits['weak']> {
  return regexPathsIn(input, []).flatMap((path) => {
    const [, inner, flags = ''] = /^\/(.+)\/([gi]{0,2})$/s.exec(textOf(valueAt(input, path) ?? '')) ?? [];
    if (inner === undefined) return [];
    return {
      path,
      message: 'The slashes around this regular expression are matched as text.',
      hint: `Write it without them: ${flags.includes('i') ? '(?i)' : ''}${inner}. If the page shows them, write the first as [/].`,
    };
  });
}

function valuelessIn(actions: Written[]): NonNullable<StepTraits['weak']> {
  return actions.flatMap(({ name, args }, index) => {
    const [script, as] = [valueAt(args, ['script']), valueAt(args, ['as'])];
    if (name !== 'evaluate' || as === undefined || typeof script !== 'string' || !givesNothing(script)) return [];
    return {
      path: [index, name, 'script'],
      message: `This script is statements without a \`return\`, so \`${textOf(as)}\` is always null.`,
      hint: 'Put `return` before the value to keep.',
    };
  });
}

function durationOf(value: Json | undefined): number | undefined {
  return typeof value === 'string' ? parseDuration(value) : undefined;
}

function resultKeysOf(actions: Written[]): string[] | undefined {
  // `frames` is there only where the page has a WebSocket, and a value of the step's own may take its name.
  const keys = [...RESULT_KEYS, 'frames'];
  for (const { name, args } of actions) {
    const as = valueAt(args, ['as']);
    if (name && name !== 'read' && name !== 'download' && as === undefined) continue;
    if (typeof as !== 'string' || as.includes('${')) return undefined;
    keys.push(as);
  }
  return keys;
}

/** Where the step goes and the last thing it does there: `/checkout, tap Pay now`. */
function titleOf(actions: Written[]): string {
  const opened = actions.find(({ name }) => name === 'goto');
  const deed =
    actions.findLast(({ name }) => name && name !== 'dialog' && !onlyLooks(name)) ??
    actions.findLast(({ name }) => name && name !== 'goto');
  const parts = [opened && subjectOf(opened.args), deed && `${deed.name} ${subjectOf(deed.args)}`.trim()];
  return truncate(parts.filter(Boolean).join(', ') || 'actions', 70);
}

function subjectOf(args: Json | undefined): string {
  const keys = ['call', 'name', 'label', 'text', 'placeholder', 'testId', 'accessibilityId', 'id', 'css', 'url', 'key'];
  const subject = isObject(args) ? keys.map((key) => args[key]).find((value) => value !== undefined) : args;
  return subject === undefined || subject === true ? '' : textOf(subject);
}
