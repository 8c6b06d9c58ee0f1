import type { VNode } from 'preact';
import type { Finding } from '../../../../shared/finding.ts';
import { Section, Tag, useSome } from '../parts.tsx';
import { EventLink } from './evidence.tsx';
import type { OfRun } from './run.ts';
import { StepLink } from './step-link.tsx';

const TONES = { error: 'failed', warning: 'unknown', info: '' };
const MOST_CITED = 20;

function rank({ severity, waived }: Finding): number {
  return waived === undefined ? Object.keys(TONES).indexOf(severity) : Infinity;
}

export function Findings({ run }: OfRun): VNode | null {
  const [findings, more] = useSome(run.verdict.findings.toSorted((a, b) => rank(a) - rank(b)));
  if (findings.length === 0) return null;
  return (
    <Section title="Findings" note="Security, performance, and whatever else is worth knowing">
      <div class="card">
        <ul class="rows">
          {findings.map(({ severity, waived, rule, kind, risk, cwe, step, evidence, message, fix }) => (
            <li class="finding">
              <div class="line">
                {waived === undefined ? <Tag tone={TONES[severity]}>{severity}</Tag> : <Tag>waived</Tag>}
                <b>{rule ?? kind}</b>
                <span class="quiet">{[risk && `${risk} risk`, cwe].filter(Boolean).join(' · ')}</span>
                {step !== undefined && (
                  <span class="quiet">
                    at <StepLink id={step} />
                  </span>
                )}
                {evidence.slice(0, MOST_CITED).map((seq) => (
                  <EventLink seq={seq} />
                ))}
              </div>
              <p>{message}</p>
              {fix && <p class="quiet">Fix: {fix}</p>}
              {waived && <p class="quiet">Waived: {waived}</p>}
            </li>
          ))}
        </ul>
        {more}
      </div>
    </Section>
  );
}
