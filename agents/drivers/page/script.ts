/** The script of an `evaluate`, as code that a page can run. */
import { Script } from 'node:vm';
import { type Json, stringifyJson } from '../../../shared/json.ts';
import { tried } from '../../../shared/tried.ts';

/** What the script gave, as JSON text; or what it threw. */
export interface ScriptOutcome {
  json?: string;
  thrown?: string;
}

/** It is only compiled here, never run. */
function syntaxProblem(source: string): string | undefined {
  return tried(() => new Script(source)).problem;
}

function asOneExpression(script: string): string | undefined {
  const expression = `(${script.replace(/;\s*$/, '')}\n)`;
  return syntaxProblem(`async () => ${expression}`) === undefined ? expression : undefined;
}

/** A script is one expression, which may be a function; or else statements, which may `return` a value. */
function expressionOf(script: string): string {
  return asOneExpression(script) ?? `(async () => {${script}\n})()`;
}

export function givesNothing(script: string): boolean {
  return asOneExpression(script) === undefined && !/\breturn\b/.test(script);
}

export function scriptProblem(script: string): string | undefined {
  const problem = syntaxProblem(`async () => ${expressionOf(script)}`);
  return problem && `must be JavaScript (${problem})`;
}

/** An expression that gives a promise of a `ScriptOutcome`. The argument goes in as JSON, so text stays text. */
export function callOf(script: string, argument: Json | undefined): string {
  const given = argument === undefined ? '' : `JSON.parse(${JSON.stringify(stringifyJson(argument))})`;
  const unused =
    argument === undefined ? 'made' : "Promise.reject('it has `with`, and is no function that could take it')";
  return `(async () => ${expressionOf(script)})()
    .then((made) => (typeof made === 'function' ? made(${given}) : ${unused}))
    .then((value) => ({ json: JSON.stringify(value ?? null) }))
    .catch((error) => ({ thrown: String(error) }))`;
}
