/** Tries, on loading, the arguments that a call has written out, so that `format('yyyy')` is told before any run. */
import type { ASTNode } from '@marcbachmann/cel-js';
import { tried } from '../../shared/tried.ts';
import { xpathProblem } from './cel-xml.ts';
import { childrenOf, evaluate } from './expression.ts';
import type { Moment } from './moment.ts';

/** For each argument, one that is good beside any other. The methods are all a timestamp's. */
const STAND_INS = new Map([
  ['.format', ["'D'", "'UTC'"]],
  ['.add', ['1', "'days'", "'UTC'"]],
  ['randomInt', ['-9000000000000000000', '9000000000000000000']],
  ['randomText', ['1']],
  ['sha256', ["''", "'hex'"]],
  ['hmac', ["''", "''", "'hex'", "'sha256'"]],
]);

const ANY_MOMENT: Moment = { seed: '', asker: '', at: 0, secrets: () => [], hide: () => {} };

export function argumentProblems(node: ASTNode): string[] {
  const inner = childrenOf(node).flatMap(argumentProblems);
  const own =
    node.op === 'call'
      ? problemOf(node.args[0], node.args[1])
      : node.op === 'rcall' && problemOf(`.${node.args[0]}`, node.args[2]);
  return own ? [...inner, own] : inner;
}

function problemOf(name: string, given: ASTNode[]): string | undefined {
  const path = /^xpath(?:All)?$/.test(name) && given[1]?.op === 'value' && given[1].args;
  if (typeof path === 'string') return xpathProblem(path);
  const written = STAND_INS.get(name)
    ?.slice(0, given.length)
    .map((standIn, at) => literalOf(given[at]) ?? standIn);
  if (!written) return undefined;
  const scope = Object.assign(() => null, { moment: ANY_MOMENT });
  return tried(() => evaluate(`${name.replace('.', 'now().')}(${written.join(', ')})`, scope)).problem;
}

function literalOf(node: ASTNode | undefined): string | undefined {
  if (node?.op === '-_' && node.args.op === 'value') return `-${literalOf(node.args)}`;
  return node?.op === 'value' ? node.input.slice(node.start, node.end) : undefined;
}
