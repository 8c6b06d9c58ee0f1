/** Which of --step, --call and --fault left nothing to try. */
import { isRace } from '../../shared/fault-kinds.ts';
import { Refusal } from '../../shared/refusal.ts';
import { listOf, plain, suggest } from '../../shared/text.ts';
import type { Controls } from './controls.ts';
import { handOffsIn, type Narrowing, planTrials } from './hand-offs.ts';
import { handOffName } from './words.ts';

export function whyNoTrials(controls: Controls, { step, call, fault = [] }: Narrowing): Refusal {
  const names = handOffsIn(controls).map(({ handOff }) => handOffName(handOff));
  const known = `Its hand-offs are ${listOf(names)}.`;
  const refusal = (why: string, hint: string | undefined = known): Refusal =>
    new Refusal('no-trials', plain(`There is no trial to make: ${why}.`), plain(hint));
  const ids = controls.latest.steps.map(({ id }) => id);
  const unknown = step?.find((id) => !ids.includes(id));
  if (unknown !== undefined) return refusal(`the journey has no step \`${unknown}\``, suggest(unknown, ids));
  if (names.length === 0)
    return refusal('the journey made no HTTP call that can be broken', 'Give it a step that calls a system.');
  if (planTrials(controls, { step }).length === 0) return refusal('no call of that --step can be broken');
  if (planTrials(controls, { step, call }).length === 0) return refusal('no hand-off fits that --call');
  if (fault.includes('reordered'))
    return refusal(
      'reordered needs two writes that may come in either order',
      'One must come through a proxy with no call waiting for it, as a webhook does, or a page must send both at once. For one write, use simultaneous or rivals.',
    );
  const needs = fault.every(isRace) ? ': a race needs a write that is no sign-in' : '';
  return refusal(`${listOf(fault, 'or')} suits none of the chosen calls${needs}`);
}
