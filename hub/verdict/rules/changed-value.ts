/** An `agree` fact that is not the same everywhere. */
import { show } from '../../../shared/text.ts';
import { sameFactValue } from '../../language/agreement.ts';
import type { Cause, Rule } from '../cause.ts';

export const changedValue: Rule = ({ facts, byId }) =>
  facts.flatMap(({ fact, seq }): Cause[] => {
    if (fact.outcome === 'agreed') return [];
    const [first, ...rest] = fact.values.filter(({ value }) => value !== undefined);
    const changed =
      first && fact.outcome === 'differs' ? rest.find((value) => !sameFactValue(first, value, fact.as)) : undefined;
    if (!first || !changed) {
      const message =
        `\`${fact.name}\` could not be compared. ${fact.values.find(({ problem }) => problem)?.problem ?? ''}`.trim();
      return [{ kind: 'journey-error', source: 'journey', confidence: 'likely', message, evidence: [seq] }];
    }
    const [from, to] = [first, changed].map(({ uses }) => byId.get(uses[0]?.step ?? ''));
    const ratio = Number(changed.normal) / Number(first.normal);
    const scaled = Math.abs(Math.log10(ratio) - Math.round(Math.log10(ratio))) < 1e-9 && ratio !== 1;
    return [
      {
        kind: 'value-mismatch',
        pattern: scaled ? 'scale' : undefined,
        source: 'product',
        step: to?.id,
        boundary: from && to && { from: from.layer, to: to.layer },
        confidence: 'certain',
        message: `The ${fact.name} is ${show(first.value)} in ${from?.id ?? first.source} but ${show(changed.value)} in ${to?.id ?? changed.source}${scaled ? ` (×${Number(ratio.toPrecision(1))})` : ''}.`,
        evidence: [to?.attempts.at(-1)?.seq ?? seq, seq],
      },
    ];
  });
