/** What to give a step to make a test of a race: one that fails while the race is there, and passes once it is gone. */
import type { Fault } from '../../../shared/fault.ts';
import type { Raced } from '../../log/raced.ts';
import type { Harm } from './harm.ts';

/** `fix`: the check that a later read needs, to fail on it. */
export type Found = Pick<Harm, 'name' | 'words'> & Partial<Harm> & { fix?: string };

interface Circumstances {
  bothWon: boolean;
  /** The trial did, by the journey's own checks. */
  passed: boolean;
  serial: Raced[];
}

/** `fix` says what the journey still needs, where the pin is not enough. */
export function pinFor(
  raced: Raced,
  found: Found,
  { bothWon, passed, serial }: Circumstances,
): { pin: string; fix?: string } {
  const { check, isOfBoth } = found;
  const allowed = isOfBoth && check ? 'allowed' : undefined;
  const refusal = bothWon && !check ? 'required' : allowed;
  const pin = [`fault: ${written({ ...raced.fault, refusal })}`, ...(check ? [`wrote: ${check}`] : [])].join('\n');
  const tooStrict = failingInTurn(raced, serial);
  const canFail = check !== undefined || bothWon || (!passed && tooStrict === undefined);
  const missing =
    found.fix ?? `Give the step ${raced.step.id} a \`wrote\` for the rows made in turn, or check them in a later read.`;
  const needs = [
    !canFail && `The pin has no check that fails on this. ${missing}`,
    tooStrict &&
      `The step ${tooStrict} also fails when the calls are made in turn, so its checks must allow for both calls.`,
  ];
  return { pin, fix: needs.filter(Boolean).join(' ') || undefined };
}

/** A later step that would fail the pin on a sound system too. After a rival that lost, none is made. */
function failingInTurn({ step }: Raced, serial: Raced[]): string | undefined {
  return serial
    .flatMap(({ runLog, passed }) => (passed[0] ? runLog.steps : []))
    .find(({ id, phase, group, ended }) => id !== step.id && phase === 'steps' && !group && ended?.outcome === 'failed')
    ?.id;
}

function written({ kind, call, proxy, with: other, release, refusal }: Fault): string {
  const named = (one: Pick<Fault, 'call' | 'proxy'>): string =>
    `${one.proxy === undefined ? '' : `proxy: ${JSON.stringify(one.proxy)}, `}call: ${JSON.stringify(one.call)}`;
  const second = other ? `, with: { ${named(other)} }, release: ${release}` : '';
  return `{ kind: ${kind}, ${named({ call, proxy })}${second}${refusal ? `, refusal: ${refusal}` : ''} }`;
}
