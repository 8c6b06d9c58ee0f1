import { createRequire } from 'node:module';
import type { Ajv, ValidateFunction } from 'ajv';
import { digitsOf, isExact, type Json, mapScalars, valueAt } from '../../shared/json.ts';
import { withinTimeLimit } from './time-limit.ts';

const load = createRequire(import.meta.url);
const CACHE_SIZE = 200;
const compiled = new Map<string, ValidateFunction>();

/** Ajv compares plain numbers. */
function inexact(value: Json): Json {
  return mapScalars(value, (scalar) => (isExact(scalar) ? Number(digitsOf(scalar)) : scalar));
}

/** Throws if the schema is not valid; an unknown keyword counts, since it would check nothing. */
export function compileSchema(schema: Json): ValidateFunction {
  const key = JSON.stringify(schema);
  let validate = compiled.get(key);
  if (!validate) {
    const draft = valueAt(schema, ['$schema']);
    // Few journeys have a schema, so Ajv is loaded only for those that do.
    const Draft = load(typeof draft === 'string' && draft.includes('draft-07') ? 'ajv' : 'ajv/dist/2020') as typeof Ajv;
    const ajv = new Draft({ allErrors: true, strict: false, strictSchema: true, logger: false });
    (load('ajv-formats') as (instance: Ajv) => void)(ajv);
    validate = ajv.compile(inexact(schema) as object);
    if (compiled.size >= CACHE_SIZE) compiled.clear();
    compiled.set(key, validate);
  }
  return validate;
}

/** How a value fails to fit a JSON Schema; empty if it fits. */
export function schemaViolations(schema: Json, value: Json): string[] {
  const validate = compileSchema(schema);
  if (withinTimeLimit('The schema check', () => validate(inexact(value)))) return [];
  return (validate.errors ?? []).slice(0, 5).map(({ instancePath, message }) => `${instancePath} ${message}`.trim());
}
