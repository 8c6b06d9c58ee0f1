/** One CEL expression: what it refers to, and what it comes to. */
import type { ASTNode } from '@marcbachmann/cel-js';
import type { Weakness } from '../../shared/finding.ts';
import { groupBy } from '../../shared/group-by.ts';
import { formatPath, isObject, type Json, type Path, valueAt } from '../../shared/json.ts';
import { listOf, messageOf, nearest, show } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { Amount } from './cel-numbers.ts';
import { cel, comparedType, decimalSource, fromCel, toCel, unknownFunctionHint, variableName } from './cel.ts';
import { under, Watch, watched, watchingCel } from './comparisons.ts';
import { EvaluationError } from './evaluation-error.ts';
import { missingKeyHint } from './missing-key.ts';
import { enterMoment, type Moment } from './moment.ts';
import { sameValue } from './numbers.ts';
import { textForDataNote } from './text-for-data.ts';
import { withinTimeLimit } from './time-limit.ts';

/** The value of a name, of which `paths` are about to be read. Throws an `EvaluationError` that says why, where it has none. */
export type Scope = ((name: string, paths?: Path[]) => Json) & { moment?: Moment };

/** A name, and the fixed keys that follow it: `order.body.lines[0]`. */
export interface Reference {
  name: string;
  path: Path;
  /** Inside `has(…)` or after `.?`, where being absent is an answer. */
  optional: boolean;
}

export interface Expression {
  source: string;
  references: Reference[];
  /** It is one reference and nothing more. */
  plain: boolean;
  /** As it was written. Absent for a plain one. */
  ast?: ASTNode;
  run?: (variables: Record<string, unknown>) => unknown;
}

const PLAIN = /^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*|\[\d{1,9}\])*$/;
const BINDING_MACROS = new Set(['all', 'exists', 'exists_one', 'map', 'filter', 'bind']);
const NAMESPACES = new Set(['cel', 'optional', 'google']);
const LONGEST_TEXT = 16_000_000;
const CACHE_SIZE = 5000;
const cache = new Map<string, Expression>();

/** Throws an `EvaluationError` if it is not valid. */
export function parseExpression(text: string): Expression {
  const source = text.trim();
  let expression = cache.get(source);
  if (!expression) {
    expression = parsePlain(source) ?? parseCel(source);
    if (cache.size >= CACHE_SIZE) cache.clear();
    cache.set(source, expression);
  }
  return expression;
}

/** Most expressions are a bare reference, which needs none of CEL's machinery. */
function parsePlain(source: string): Expression | undefined {
  if (!PLAIN.test(source)) return undefined;
  const [name = '', ...keys] = source.split(/[.[\]]+/).filter(Boolean);
  if (/^(true|false|null)$/.test(name)) return undefined;
  const path = keys.map((key) => (/^\d/.test(key) ? Number(key) : key));
  return { source, plain: true, references: [{ name, path, optional: false }] };
}

function parseCel(source: string): Expression {
  if (source === '') throw new EvaluationError('The expression is empty.');
  try {
    const { ast } = cel().parse(source);
    const references: Reference[] = [];
    collect(ast, new Set(), false, references);
    const run = watchingCel().parse(decimalSource(watched(ast)));
    const { error } = run.check();
    if (error) throw error;
    return { source, references, plain: false, ast, run };
  } catch (error) {
    throw new EvaluationError(`\`${source}\` is not a valid expression: ${firstLine(error)}`);
  }
}

function collect(node: ASTNode, bound: ReadonlySet<string>, optional: boolean, into: Reference[]): void {
  const chain = chainOf(node);
  if (chain) {
    if (!bound.has(chain.name) && !NAMESPACES.has(chain.name))
      into.push({ ...chain, optional: optional || chain.optional });
    return;
  }
  const typeCheck = comparedType(node);
  if (typeCheck) return collect(typeCheck.call, bound, optional, into);
  let inner = bound;
  if (node.op === 'call' || node.op === 'rcall') {
    const hint = unknownFunctionHint(node.args[0]);
    if (hint) throw new EvaluationError(`there is no function \`${node.args[0]}\`. ${hint}`);
  }
  if (node.op === 'rcall' && BINDING_MACROS.has(node.args[0])) {
    const [, receiver, [variable, ...rest]] = node.args;
    collect(receiver, bound, optional, into);
    if (variable?.op === 'id') inner = new Set([...bound, variable.args]);
    for (const argument of rest) collect(argument, inner, optional, into);
    return;
  }
  const guarded = optional || (node.op === 'call' && node.args[0] === 'has');
  for (const child of childrenOf(node)) collect(child, inner, guarded, into);
}

export function childrenOf(node: ASTNode): ASTNode[] {
  return node.op === 'value' ? [] : [node.args].flat(3).filter((child) => typeof child === 'object');
}

export function chainOf(node: ASTNode): Reference | undefined {
  if (node.op === 'id') return { name: node.args, path: [], optional: false };
  if (node.op !== '.' && node.op !== '[]' && node.op !== '.?' && node.op !== '[?]') return undefined;
  const [target, selector] = node.args;
  const key = typeof selector === 'string' ? selector : selector.op === 'value' && selector.args;
  const chain = typeof key === 'string' || typeof key === 'bigint' ? chainOf(target) : undefined;
  if (!chain) return undefined;
  const path = [...chain.path, typeof key === 'string' ? key : Number(key)];
  return { name: chain.name, path, optional: chain.optional || node.op.includes('?') };
}

export interface Evaluation {
  value: Json;
  /** Where `minor` stated one. */
  currency?: string;
  /** A comparison that makes no sense for its types had a say in the value. */
  mismatch?: Weakness;
  /** With the values of that comparison read as they were meant, the value would be another. */
  misled?: boolean;
  /** Its parts that had nothing to look at. */
  vacancies?: Weakness[];
}

export function evaluate(source: string, scope: Scope): Json {
  return evaluateMoney(source, scope).value;
}

/** As `examine`, but a value that is only what it is because of a mismatch of types is an error. */
export function evaluateMoney(source: string, scope: Scope): Pick<Evaluation, 'value' | 'currency'> {
  const { value, currency, mismatch, misled } = examine(source, scope);
  if (mismatch && misled) throw new EvaluationError(`${mismatch.message} ${mismatch.fix}`);
  return { value, currency };
}

/** The value that CEL gives, and what was compared on the way. */
export function examine(source: string, scope: Scope): Evaluation {
  const told = ({ message, fix }: Weakness): Weakness => ({ message: `\`${source.trim()}\` ${message}.`, fix });
  // CEL passes over an error that has no say, as in `id == 1 || id == '1'`, so a value here owes nothing to a mismatch.
  const first = new Watch('refused');
  try {
    return { ...compute(source, scope, first), vacancies: first.vacancies.map(told) };
  } catch (error) {
    if (!first.mismatch) throw error;
  }
  const literal = new Watch('literal');
  const evaluation = compute(source, scope, literal);
  const meant = tried(() => compute(source, scope, new Watch('meant')).value).value;
  const misled = !sameValue(evaluation.value, meant);
  return { ...evaluation, mismatch: told(first.mismatch), misled, vacancies: literal.vacancies.map(told) };
}

function compute(source: string, scope: Scope, watch: Watch): Pick<Evaluation, 'value' | 'currency'> {
  const { references, run } = parseExpression(source);
  if (!run) return { value: follow(references[0] as Reference, scope) };
  const variables = Object.fromEntries(
    [...groupBy(references, ({ name }) => name)].map(([name, uses]) => [
      variableName(name),
      converted(
        scope(
          name,
          uses.map(({ path }) => path),
        ),
      ),
    ]),
  );
  enterMoment(scope.moment, references.find(({ name }) => name === 'secrets')?.path[0]?.toString());
  try {
    const [value, raw] = withinTimeLimit(`\`${source.trim()}\``, () => {
      const outcome = under(watch, () => run(variables));
      return [fromCel(outcome), outcome] as const;
    });
    if (typeof value === 'string' && value.length > LONGEST_TEXT)
      throw new EvaluationError(`\`${source.trim()}\` gives too long a text.`);
    return { value, currency: raw instanceof Amount ? raw.currency : undefined };
  } catch (error) {
    if (error instanceof EvaluationError) throw error;
    // A missing key is the usual reason, and following each reference says what was there instead.
    if (/no such key|out of bounds/i.test(messageOf(error))) {
      for (const reference of references) if (!reference.optional) follow(reference, scope);
    }
    const hint = missingKeyHint(firstLine(error), source, () =>
      references.map(({ name, path }) => valueAt(scope(name, [path]), path)),
    );
    throw new EvaluationError(`\`${source.trim()}\` cannot be worked out: ${firstLine(error)}${hint}`);
  }
}

const conversions = new WeakMap<object, unknown>();

function converted(value: Json): unknown {
  if (typeof value !== 'object' || value === null) return toCel(value);
  if (!conversions.has(value)) conversions.set(value, toCel(value));
  return conversions.get(value);
}

function follow({ name, path }: Reference, scope: Scope): Json {
  const root = scope(name, [path]);
  let value = root;
  for (const [depth, key] of path.entries()) {
    const next = valueAt(value, [key]);
    if (next === undefined) {
      const parent = formatPath([name, ...path.slice(0, depth)]);
      const note = textForDataNote(root, path.slice(0, depth));
      const contents = note ? `has no keys${note}.` : describeContents(value, key);
      throw new EvaluationError(`\`${formatPath([name, ...path])}\` is missing: \`${parent}\` ${contents}`);
    }
    value = next;
  }
  return value;
}

/** What a value holds, for someone who looked in it for `wanted`. */
export function describeContents(value: Json | undefined, wanted: string | number): string {
  if (Array.isArray(value)) return `is a list of ${value.length}.`;
  if (!isObject(value)) return `is ${show(value)}.`;
  const keys = Object.keys(value);
  if (keys.length === 0) return 'is empty.';
  const near = nearest(String(wanted), keys);
  return `has ${listOf(keys.map((key) => `\`${key}\``))}.${near === undefined ? '' : ` Did you mean \`${near}\`?`}`;
}

function firstLine(error: unknown): string {
  return messageOf(error).split('\n', 1)[0] ?? '';
}
