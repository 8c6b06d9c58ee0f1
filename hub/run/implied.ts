/** The checks that a step's layer adds. A step lifts one by asking for the error, not merely by mentioning its place. */
import type { Check } from '../../shared/events.ts';
import { formatPath, isObject, type Json, type Path, valueAt } from '../../shared/json.ts';
import type { ImpliedCheck } from '../../shared/manifest.ts';
import { show } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { evaluate, type Scope } from '../language/expression.ts';
import { valuesAsserted, valuesNamed } from '../language/named-values.ts';
import { fits } from '../language/pattern.ts';
import type { Judgement } from './assertions.ts';

/** A step's own checks. */
export interface OwnChecks {
  patterns: Json[];
  assertions: string[];
  scopeWith: (result: Json) => Scope;
}

/** An implied check whose place the step's own checks do not speak of. */
export function checkImplied(implied: ImpliedCheck, result: Json, own: OwnChecks): Check[] {
  const { path, when, batched } = implied;
  if (when !== undefined && !fits(when, result)) return [];
  const [listPath, key = ''] = [path.slice(0, -1), path.at(-1)];
  const batch = batched && valueAt(result, listPath);
  if (!Array.isArray(batch)) return checkAt(path, implied, result).filter(() => !isLifted(implied, result, own));
  if (JSON.stringify([own.patterns, own.assertions]).split(/\W+/).includes(key)) return [];
  return batch.flatMap((_, at) => checkAt([...listPath, at, key], implied, result)).slice(0, 1);
}

function checkAt(path: (string | number)[], { pattern, meaning, reason }: ImpliedCheck, result: Json): Check[] {
  const actual = valueAt(result, path);
  if (fits(pattern, actual)) return [];
  const told = reason && valueAt(result, reason);
  const message = `${meaning}: ${told ? show(told, 300) : `${formatPath(path)} is ${show(actual, 300)}`}`;
  return [{ from: 'implied', passed: false, path, expected: pattern, actual, message }];
}

/** What becomes of an implied check whose place the step's own checks speak of, once those have all held. */
export function checkReplaced(implied: ImpliedCheck, result: Json, own: OwnChecks): Judgement {
  const { path, grave, when } = implied;
  if (when !== undefined && !fits(when, result)) return { checks: [], weaknesses: [] };
  const unasked = (check: ImpliedCheck): Check[] =>
    checkAt(path, check, result)
      .filter(() => !isAskedFor(check, result, own))
      .map((failed) => ({ ...failed, message: `${failed.message}, which the step lets through but does not ask for` }));
  const checks = grave ? unasked({ ...grave, path }) : [];
  const weaknesses = (checks.length > 0 ? [] : unasked(implied)).map(({ message = '' }) => ({
    message: `${message.charAt(0).toUpperCase()}${message.slice(1)}.`,
    fix: `Name each ${formatPath(path)} that is right, as with \`$oneOf\`.`,
  }));
  return { checks, weaknesses };
}

function isAskedFor({ path, pattern, healthy = [] }: ImpliedCheck, result: Json, own: OwnChecks): boolean {
  const named = [
    ...own.patterns.flatMap((one) => valuesNamed(one, path)),
    ...own.assertions.flatMap((source) => valuesAsserted(source, path, own.scopeWith(result))),
  ];
  return (
    named.some((value) => typeof value === typeof healthy[0] && !fits(pattern, value)) ||
    !healthy.some((value) => holdFor(replacing(result, path, value), own))
  );
}

function isLifted({ liftedBy: key }: ImpliedCheck, result: Json, own: OwnChecks): boolean {
  if (key === undefined || !isObject(result) || (result[key] ?? null) === null) return false;
  const { [key]: _error, ...rest } = result;
  return holdFor(result, own) && !holdFor(rest, own);
}

function holdFor(result: Json, { patterns, assertions, scopeWith }: OwnChecks): boolean {
  const hold = (): boolean =>
    patterns.every((one) => fits(one, result)) &&
    assertions.every((source) => evaluate(source, scopeWith(result)) === true);
  return tried(hold).value === true;
}

function replacing(whole: Json | undefined, [key, ...rest]: Path, value: Json): Json {
  if (key === undefined) return value;
  return { ...(isObject(whole) && whole), [key]: replacing(valueAt(whole, [key]), rest, value) };
}
