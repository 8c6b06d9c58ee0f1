/** What the names in a step's expressions stand for. */
import type { Use } from '../../shared/events.ts';
import { isObject, type Json, type Path } from '../../shared/json.ts';
import type { RunRequest } from '../journey/plan.ts';
import { EvaluationError } from '../language/evaluation-error.ts';
import type { Scope } from '../language/expression.ts';
import type { Moment } from '../language/moment.ts';
import { type Frame, isLeaf, type Node } from './state.ts';
import { wroteOf } from './tables.ts';
import { databasesAmong } from './watch.ts';

export function scopeOf(request: RunRequest, frame: Frame, node?: Node, result?: Json): Scope {
  const extra: Record<string, Json | undefined> = { item: node?.pass?.item, result };
  const scope: Scope = (name, paths = []) => {
    switch (name) {
      case 'inputs':
        return frame.inputs;
      case 'secrets':
      case 'env':
        return request[name];
      case 'run':
        return { id: request.header.id, ref: request.header.ref };
      default:
        if (name === 'setup' && !frame.steps.has(name)) return request.setupOutputs ?? noSetup();
        return Object.hasOwn(extra, name) && extra[name] !== undefined ? extra[name] : valueOf(frame, name, paths);
    }
  };
  return Object.assign(scope, { moment: momentOf(request, frame, node) });
}

function noSetup(): never {
  throw new EvaluationError("The config's `setup` has not run before this journey.");
}

function momentOf({ seed, header, secrets }: RunRequest, frame: Frame, node: Node | undefined): Moment {
  const { known, untold } = frame.derived;
  return {
    seed: `${seed ?? header.id} ${frame.prefix}`,
    asker: node?.id ?? '',
    at: node?.reachedAt ?? frame.at,
    startOf: (step) => frame.steps.get(step)?.reachedAt,
    secrets: () => [...Object.entries(secrets).map(([name, value]) => [value, name] as const), ...known, ...untold],
    hide(value, name) {
      if (!known.has(value)) untold.set(value, name);
    },
  };
}

export function nodeScope(request: RunRequest, node: Node, result?: Json): Scope {
  return scopeOf(request, node.frame, node, result);
}

/** A step's result; with its rows beside it as `wrote`, where that is asked for and the result has none of its own. */
function valueOf(frame: Frame, name: string, paths: Path[]): Json {
  const node = frame.steps.get(name);
  const asked = paths.filter(([key]) => key === 'wrote').map((path) => path.slice(1));
  const own = isObject(node?.result) ? node.result : {};
  if (asked.length === 0 || !node || !isLeaf(node) || 'wrote' in own) return resultOf(frame, name);
  if (databasesAmong(node.work.watches).length > 0) return { ...own, wrote: wroteOf(node, asked) };
  throw new EvaluationError(`\`${name}.wrote\` needs a database with \`footprint: true\`.`);
}

function resultOf(frame: Frame, name: string): Json {
  const node = frame.steps.get(name);
  if (node?.result !== undefined) return node.result;
  // So that a later step can ask: `if: coupon != null`.
  if (node?.skippedByCondition) return null;
  const why = node?.outcome === 'skipped' ? 'was skipped' : node?.outcome ? 'gave no result' : 'has not run';
  throw new EvaluationError(`The step \`${name}\` ${why}.`);
}

export function usesOf(frame: Frame, references: readonly { name: string; path: Path }[]): Use[] {
  return references
    .filter(({ name }) => frame.steps.has(name))
    .map(({ name, path }) => ({ step: frame.prefix + name, path }));
}
