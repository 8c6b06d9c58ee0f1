/**
 * CEL with decimal arithmetic. CEL's own doubles would lose cents and its integer division would drop them, so whole
 * numbers enter as ints, all others as `Amount`, and an expression is rewritten to use them before it is run.
 */
import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { digitsOf, isNumberText, isNumeric, type Json, numberFrom, textOf } from '../../shared/json.ts';
import { show, suggest } from '../../shared/text.ts';
import { isCurrencyCode, minorDigits } from './currency.ts';
import { EvaluationError } from './evaluation-error.ts';
import { Decimal, sameValue } from './numbers.ts';

/** A decimal that remembers how it was written, and its currency where `minor` stated one. */
export class Amount {
  readonly digits: string;
  readonly currency: string | undefined;

  constructor(digits: string, currency?: string) {
    this.digits = digits;
    this.currency = currency;
  }
}

type CelNumber = bigint | Amount;

const MAX_EXPONENT = 1000;
const DIVISION_DIGITS = 34;

function exact(value: CelNumber): Decimal {
  const number = new Decimal(value instanceof Amount ? value.digits : value.toString());
  if (!(Math.abs(number.e) <= MAX_EXPONENT)) throw new EvaluationError('The number is too large to work with.');
  return number;
}

function scaleOf(value: CelNumber): number {
  return value instanceof Amount ? (/\.(\d+)$/.exec(value.digits)?.[1]?.length ?? 0) : 0;
}

/** Keeps trailing zeros as a database would: `24.95 * 2` is `49.90`. */
function amount(value: Decimal, scale: number, ...from: CelNumber[]): Amount {
  if (!value.isFinite()) throw new EvaluationError('Division by zero.');
  const currency = from.find((operand): operand is Amount => operand instanceof Amount && !!operand.currency)?.currency;
  return new Amount(value.toFixed(Math.max(scale, value.decimalPlaces())), currency);
}

function toNumber(value: unknown): CelNumber {
  if (typeof value === 'bigint' || value instanceof Amount) return value;
  const digits = typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
  if (isNumberText(digits)) return new Amount(digits);
  if (/^[+-]?\d+(\.\d+)?$/.test(digits)) return new Amount(new Decimal(digits).toFixed());
  throw new EvaluationError(`${show(fromCel(value))} is not a plain number.`);
}

function add(a: CelNumber, b: CelNumber): CelNumber {
  if (typeof a === 'bigint' && typeof b === 'bigint') return a + b;
  return amount(exact(a).plus(exact(b)), Math.max(scaleOf(a), scaleOf(b)), a, b);
}

function divide(a: unknown, b: unknown): CelNumber {
  if (typeof a === 'string' || typeof b === 'string')
    throw new EvaluationError('Text cannot be divided; use decimal().');
  const [x, y] = [toNumber(a), toNumber(b)];
  const quotient = exact(x).div(exact(y));
  if (typeof x === 'bigint' && typeof y === 'bigint' && quotient.isInteger()) return x / y;
  return amount(quotient.toSignificantDigits(DIVISION_DIGITS), scaleOf(x), x);
}

function minor(units: unknown, currency: string): Amount {
  const code = currency.toUpperCase();
  if (!isCurrencyCode(code))
    throw new EvaluationError(`minor() needs a currency code such as 'EUR', not '${currency}'.`);
  const digits = minorDigits(code);
  return amount(exact(toNumber(units)).div(10 ** digits), digits, new Amount('0', code));
}

function extract(text: string, regex: string): string {
  const match = new RegExp(regex).exec(text);
  const found = match && match.length > 1 ? match[1] : match?.[0];
  if (found === undefined) throw new EvaluationError(`extract() found no match for /${regex}/ in ${show(text)}.`);
  return found;
}

function among(item: unknown, collection: unknown): boolean {
  const [wanted, all] = [fromCel(item), fromCel(collection)];
  if (Array.isArray(all)) return all.some((other) => sameValue(wanted, other));
  if (typeof wanted === 'string' && typeof all === 'string') return all.includes(wanted);
  if (collection instanceof Map) return collection.has(item);
  throw new EvaluationError(`\`in\` needs a list or a map on its right, not ${show(all)}.`);
}

const OPERATORS: Record<string, [result: string, (a: CelNumber, b: CelNumber) => CelNumber | boolean]> = {
  '+': ['decimal', add],
  '-': ['decimal', (a, b) => amount(exact(a).minus(exact(b)), Math.max(scaleOf(a), scaleOf(b)), a, b)],
  '*': ['decimal', (a, b) => amount(exact(a).times(exact(b)), Math.max(scaleOf(a), scaleOf(b)), a, b)],
  '%': ['decimal', (a, b) => amount(exact(a).mod(exact(b)), 0)],
  '<': ['bool', (a, b) => exact(a).lt(exact(b))],
  '<=': ['bool', (a, b) => exact(a).lte(exact(b))],
  '>': ['bool', (a, b) => exact(a).gt(exact(b))],
  '>=': ['bool', (a, b) => exact(a).gte(exact(b))],
};

let environment: Environment | undefined;

export function cel(): Environment {
  if (environment) return environment;
  const options = { unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false, enableOptionalTypes: true };
  environment = new Environment({ ...options, limits: { maxAstNodes: 2000, maxDepth: 100 } })
    .registerType('decimal', { ctor: Amount, fields: {} })
    .registerOperator('-decimal', (a: Amount) => amount(exact(a).neg(), scaleOf(a), a))
    .registerFunction('decimal(dyn): dyn', toNumber)
    .registerFunction('int(decimal): int', (a: Amount) => BigInt(exact(a).trunc().toFixed()))
    .registerFunction('string(decimal): string', (a: Amount) => a.digits)
    .registerFunction('minor(dyn, string): dyn', minor)
    .registerFunction('sum(list): dyn', (items: unknown[]) => items.map(toNumber).reduce(add, 0n))
    .registerFunction('base64(dyn): string', (value: unknown) =>
      Buffer.from(value instanceof Uint8Array ? value : textOf(fromCel(value))).toString('base64'),
    )
    .registerFunction('extract(string, string): string', extract)
    .registerFunction('_divide(dyn, dyn): dyn', divide)
    .registerFunction('_same(dyn, dyn): bool', (a: unknown, b: unknown) => a === b || sameValue(fromCel(a), fromCel(b)))
    .registerFunction('_among(dyn, dyn): bool', among);
  for (const [operator, [result, handler]] of Object.entries(OPERATORS)) {
    for (const operands of ['decimal # decimal', 'decimal # int', 'int # decimal']) {
      environment.registerOperator(`${operands.replace('#', operator)}: ${result}`, handler);
    }
  }
  return environment;
}

/** The fix for a call to a function that does not exist; undefined if it does. */
export function unknownFunctionHint(name: string): string | undefined {
  const names = cel()
    .getDefinitions()
    .functions.map((definition) => definition.name)
    .filter((known) => !known.startsWith('_'));
  return names.includes(name) ? undefined : suggest(name, [...new Set(names)]);
}

const TYPE_NAMES = new Set('int uint double bool string bytes list map type null_type decimal'.split(' '));

/** A step may well be called `list`, so such a name is CEL's type only where it is compared with a `type(…)`. */
export function variableName(name: string): string {
  return TYPE_NAMES.has(name) ? `_${name}` : name;
}

export function comparedType(node: ASTNode): { call: ASTNode; type: string } | undefined {
  if (node.op !== '==' && node.op !== '!=') return undefined;
  const call = node.args.find((side) => side.op === 'call' && side.args[0] === 'type');
  const type = node.args.find((side) => side.op === 'id')?.args;
  return call && typeof type === 'string' && TYPE_NAMES.has(type)
    ? { call, type: type === 'double' || type === 'decimal' ? "type(decimal('0.5'))" : type }
    : undefined;
}

/** The expression again, with its fractions, divisions and comparisons made exact. */
export function decimalSource(node: ASTNode): string {
  const all = (nodes: readonly ASTNode[]): string => nodes.map(decimalSource).join(', ');
  const typeCheck = comparedType(node);
  if (typeCheck) return `(${decimalSource(typeCheck.call)} ${node.op} ${typeCheck.type})`;
  switch (node.op) {
    case 'value': {
      const typed = node.input.slice(node.start, node.end);
      return typeof node.args === 'number' ? `decimal('${typed.replace(/^\./, '0.')}')` : typed;
    }
    case 'id':
      return variableName(node.args);
    case '.':
    case '.?':
      return `${decimalSource(node.args[0])}${node.op}${node.args[1]}`;
    case '[]':
    case '[?]':
      return `${decimalSource(node.args[0])}${node.op.slice(0, -1)}${decimalSource(node.args[1])}]`;
    case 'call':
      return `${node.args[0] === 'double' ? 'decimal' : node.args[0]}(${all(node.args[1])})`;
    case 'rcall':
      return `${decimalSource(node.args[1])}.${node.args[0]}(${all(node.args[2])})`;
    case 'list':
      return `[${all(node.args)}]`;
    case 'map':
      return `{${node.args.map((entry) => entry.map(decimalSource).join(': ')).join(', ')}}`;
    case '?:':
      return `(${decimalSource(node.args[0])} ? dyn(${decimalSource(node.args[1])}) : dyn(${decimalSource(node.args[2])}))`;
    case '!_':
    case '-_':
      return `(${node.op[0]}${decimalSource(node.args)})`;
    case '/':
      return `_divide(${all(node.args)})`;
    case '==':
      return `_same(${all(node.args)})`;
    case '!=':
      return `(!_same(${all(node.args)}))`;
    case 'in':
      return `_among(${all(node.args)})`;
    default:
      return `(${node.args.map(decimalSource).join(` ${node.op} `)})`;
  }
}

/** Objects become Maps, so that a system's own `constructor` key means nothing to CEL. */
export function toCel(value: Json): unknown {
  if (isNumeric(value))
    return /^-?\d{1,18}$/.test(digitsOf(value)) ? BigInt(digitsOf(value)) : new Amount(digitsOf(value));
  if (Array.isArray(value)) return value.map(toCel);
  if (typeof value !== 'object' || value === null) return value;
  return new Map(Object.entries(value).map(([key, item]) => [key, toCel(item)]));
}

export function fromCel(value: unknown): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || typeof value === 'number')
    return value;
  if (typeof value === 'bigint') return numberFrom(value.toString());
  if (value instanceof Amount) return numberFrom(value.digits);
  if (Array.isArray(value)) return value.map(fromCel);
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (value instanceof Map || (typeof value === 'object' && [Object, undefined].includes(value.constructor as never))) {
    const entries = value instanceof Map ? [...(value as Map<unknown, unknown>)] : Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [textOf(fromCel(key)), fromCel(item)]));
  }
  if (typeof value !== 'object' || 'orValue' in value) {
    throw new EvaluationError('The expression gives no value; end an optional one with .orValue(…).');
  }
  const primitive: unknown = value.valueOf();
  return typeof primitive === 'bigint' && !('seconds' in value) ? fromCel(primitive) : (value as Date).toString();
}
