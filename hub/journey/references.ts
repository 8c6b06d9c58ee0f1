/** Checks the names that expressions use, and notes which they are. */
import { isObject, type Path, scalarsOf } from '../../shared/json.ts';
import { suggest } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { parseExpression, type Reference } from '../language/expression.ts';
import { argumentProblems } from '../language/fixed-arguments.ts';
import { parseTemplate } from '../language/template.ts';
import type { SetupFile } from './setup.ts';
import type { SourcePart } from './source.ts';

export const RESERVED_NAMES = ['inputs', 'secrets', 'env', 'run', 'item', 'result'];

const HOW_TO_DECLARE = new Map([
  ['inputs', 'Declare it under `inputs`.'],
  ['setup', "Declare it under that journey's `outputs`."],
]);

/** What may be referred to from one part of a journey. */
export interface Names {
  /** Earlier steps, with the keys of their results where those are known. */
  steps: ReadonlyMap<string, readonly string[] | undefined>;
  /** Every step of the journey, to tell a forward reference from a slip. */
  allSteps?: ReadonlySet<string>;
  /** Undefined where any input may be named. */
  inputs: readonly string[] | undefined;
  item?: boolean;
  /** The setups whose outputs may be read. Absent where that is worked out before they have run. */
  setup?: readonly Pick<SetupFile, 'outputs'>[];
  /** In `assert` and `session`. */
  result?: { keys: readonly string[] | undefined };
}

export interface Setting {
  from: 'secrets' | 'env';
  name: string;
  part: SourcePart;
  /** It is asked for with `has(…)`, so it need not be set. */
  optional?: boolean;
  /** The expression is this reference alone. */
  plain: boolean;
}

export class References {
  readonly steps: { name: string; path: Path }[] = [];
  readonly settings: Setting[] = [];
  /** The paths of `result` that are looked at. */
  readonly result: Path[] = [];
  readsInputs = false;
  readonly #names: Names;

  constructor(names: Names) {
    this.#names = names;
  }

  /** Every `${…}` in a value, its keys included. */
  inValue(part: SourcePart, more: Partial<Names> = {}, value = part.value): void {
    if (typeof value === 'string') this.#inText(value, part, more);
    else if (Array.isArray(value))
      for (const [index, item] of value.entries()) this.inValue(part.at(index), more, item);
    else if (isObject(value)) {
      for (const [key, item] of Object.entries(value)) {
        if (key.includes('${')) this.#inText(key, part.key(key), more);
        this.inValue(part.at(key), more, item);
      }
    }
  }

  inExpression(source: string, part: SourcePart, more: Partial<Names> = {}): void {
    const { value: expression, problem } = tried(() => parseExpression(source));
    if (!expression)
      return part.error(
        'bad-expression',
        problem,
        source.includes('${')
          ? 'Here the expression stands bare, without ${ }.'
          : 'Correct it; text within an expression takes quotes.',
      );
    for (const message of expression.ast ? argumentProblems(expression.ast) : [])
      part.warn('bad-argument', message, 'Correct it, or the run will fail when it gets here.');
    for (const reference of expression.references)
      this.#check(reference, expression.plain, part, { ...this.#names, ...more });
  }

  #inText(text: string, part: SourcePart, more: Partial<Names>): void {
    if (!text.includes('${')) return;
    const { value: pieces, problem } = tried(() => parseTemplate(text));
    if (!pieces) return part.error('bad-expression', problem, 'Close it with }, or write $${ for a literal ${.');
    for (const piece of pieces) if (typeof piece !== 'string') this.inExpression(piece.expression, part, more);
  }

  #check({ name, path, optional }: Reference, plain: boolean, part: SourcePart, names: Names): void {
    const [first] = path;
    const within = (keys: readonly string[] | undefined): void => {
      if (keys && typeof first === 'string' && !keys.includes(first)) {
        part.error(
          'unknown-reference',
          `\`${name}\` has no \`${first}\`.`,
          (keys.length === 0 && HOW_TO_DECLARE.get(name)) || suggest(first, keys),
        );
      }
    };
    if (name === 'secrets' || name === 'env') {
      if (typeof first !== 'string')
        part.error('unknown-reference', `\`${name}\` must be followed by a name.`, `Write \`${name}.NAME\`.`);
      else this.settings.push({ from: name, name: first, part, plain, ...(optional && { optional }) });
    } else if (name === 'inputs') {
      within(names.inputs);
      this.readsInputs = true;
    } else if (name === 'run') within(['id', 'ref']);
    else if (name === 'result' && names.result) {
      within(names.result.keys);
      this.result.push(path);
    } else if (names.steps.has(name)) {
      const keys = names.steps.get(name);
      // A group has no rows of its own, and no keys that are known.
      if (first !== 'wrote' || keys?.length === 0) within(keys);
      this.steps.push({ name, path });
    } else if (name === 'setup' && names.setup?.[0] && !names.allSteps?.has(name)) {
      // One that cannot be read has been told of, and may have any output.
      if (names.setup.every(({ outputs }) => outputs)) within(names.setup.flatMap(({ outputs = [] }) => outputs));
    } else if (name !== 'item' || !names.item) reportUnknown(name, part, names);
  }
}

function reportUnknown(name: string, part: SourcePart, { steps, allSteps, setup }: Names): void {
  if (name === 'item')
    part.error('unknown-reference', '`item` exists only in a step with `each`.', 'Add `each` to the step.');
  else if (name === 'result')
    part.error('unknown-reference', '`result` exists only in `assert` and `session`.', 'Move this into `assert`.');
  else if (allSteps?.has(name)) {
    part.error(
      'forward-reference',
      `The step \`${name}\` has not run by this point.`,
      'Refer only to earlier steps; steps of one `parallel` cannot see each other, and a step sees itself as `result`.',
    );
  } else if (name === 'setup') {
    part.error(
      'unknown-reference',
      setup
        ? 'This journey starts from no `setup`.'
        : '`setup` is not known here: inputs, cases and systems are filled in first.',
      setup
        ? 'Name one in the config. A journey with `setup: false`, or from an MCP client, does without.'
        : 'Use it in a step, in `agree` or in `outputs`.',
    );
  } else {
    const hint = /^[A-Z][A-Z\d_]+$/.test(name)
      ? `Did you mean \`env.${name}\` or \`secrets.${name}\`?`
      : suggest(name, [...steps.keys(), 'inputs', 'secrets', 'env', 'run']);
    part.error('unknown-reference', `Unknown name \`${name}\`.`, hint);
  }
}

/** A rough look, only to tell which columns of the cases matter; references are checked properly later. */
export function inputsReadIn(part: SourcePart): string[] {
  return [...scalarsOf(part.value)].flatMap(([text]) =>
    typeof text === 'string'
      ? [...text.matchAll(/(?<![\w./])inputs(?:\.\??(\w+)|\[\??['"]([^'"]+))/g)].map(
          ([, name, quoted = '']) => name ?? quoted,
        )
      : [],
  );
}

/** The inputs that a journey declares or reads. */
export function inputsOf(journey: SourcePart): string[] {
  const { value } = journey.at('inputs');
  return [...new Set([...Object.keys(isObject(value) ? value : {}), ...inputsReadIn(journey)])];
}
