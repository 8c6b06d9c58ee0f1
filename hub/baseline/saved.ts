/** A baseline in the short form that is kept beside a journey, and back. What can be worked out again is left out. */
import { isExact, type Path } from '../../shared/json.ts';
import { withPlainMarks } from '../../shared/masking/marks.ts';
import type { SavedBaseline, SavedNode, SavedNorm, SavedStep } from '../../shared/saved-baseline.ts';
import type { Aspect, Stage } from '../log/fields.ts';
import type { RunLog } from '../log/run-log.ts';
import { canonical } from '../log/values.ts';
import type { Baseline, UsualNode, UsualStep } from './baseline.ts';
import { type Norm, typeOf } from './norms.ts';

type LongNorm = Extract<SavedNorm, object>;

const ENOUGH_PASSES = 3;

export function savedStepOf({ rows, listened, groups, lines }: UsualStep, written: string): SavedStep {
  const saved = mapValues(groups, ({ kind, counts, ofTimes, nodes }, group) => ({
    kind: kind as SavedStep['groups'][string]['kind'],
    counts,
    ...(ofTimes && { ofTimes }),
    nodes: nodes.map((node) => savedNodeOf(node, group, counts.length)),
  }));
  return { written, rows, listened, groups: saved, lines: lines.toSorted() };
}

/** `hash` is that of the journey's text as it is now. */
export function baselineFrom({ runs, inputs, steps, edited }: SavedBaseline, hash: string): Baseline {
  const usual = mapValues(steps, ({ rows, listened, groups, lines }) => ({
    rows,
    listened,
    lines,
    groups: mapValues(groups, ({ nodes, ...group }, name) => ({
      ...group,
      nodes: nodes.map(({ norms, ...node }) => ({
        name,
        runs: group.counts.length,
        ...node,
        norms: mapValues(norms, normFrom),
      })),
    })),
  }));
  return { runs, inputs, hash: edited ? '' : hash, steps: usual };
}

/** The saved baseline, unless enough runs of this very text have passed here: they know today's systems better. */
export function standIn(saved: SavedBaseline | undefined, { header }: RunLog, passes: RunLog[]): Baseline | undefined {
  const isKnown = passes.filter((pass) => pass.header.hash === header.hash).length >= ENOUGH_PASSES;
  const isOutdone = isKnown || (saved?.edited && passes[0]?.header.hash === header.hash);
  return saved && !isOutdone ? baselineFrom(saved, header.hash) : undefined;
}

function savedNodeOf(node: UsualNode, group: string, ofRuns: number): SavedNode {
  const { name, runs, action, writes, durationMs, script, incidental, system, parents, norms } = node;
  return {
    name: name === group ? undefined : name,
    runs: runs === ofRuns ? undefined : runs,
    action,
    writes: writes || undefined,
    durationMs: script ? undefined : durationMs && Number(durationMs.toPrecision(1)),
    script: script || undefined,
    incidental: incidental || undefined,
    system,
    parents: parents && [...new Set(parents)],
    norms: mapValues(norms, savedNormOf),
  };
}

function savedNormOf(norm: Norm, slot: string): SavedNorm {
  const { always, constant, relative, frame, type, same, sum, path } = norm;
  const sample = norm.sample as LongNorm['sample'];
  const more: Omit<LongNorm, 'sample' | 'constant'> = {
    sometimes: always ? undefined : true,
    anyType: type === undefined || undefined,
    path: path.join('\n') === pathIn(slot).join('\n') ? undefined : [...path],
    relative,
    frame,
    same,
    sum,
  };
  const isSample = constant === withPlainMarks(canonical(sample));
  if (isSample && !isExact(sample) && Object.values(more).every((one) => one === undefined)) return sample;
  return { sample, constant: isSample || constant, ...more };
}

function normFrom(saved: SavedNorm, slot: string): Norm {
  const long: LongNorm = typeof saved === 'object' && saved !== null ? saved : { sample: saved, constant: true };
  const { sample, constant, sometimes, anyType, path = pathIn(slot), ...rest } = long;
  const [stage, aspect] = slot.split(' ') as [Stage, Aspect];
  return {
    ...rest,
    stage,
    aspect,
    path,
    sample,
    always: !sometimes,
    constant: constant === true ? withPlainMarks(canonical(sample)) : constant,
    type: anyType ? undefined : typeOf({ value: sample, aspect }),
  };
}

/** The path that a slot's place mostly spells. */
function pathIn(slot: string): Path {
  const keys = slot.replace(/^\w+ \w+ /, '').match(/\[(?:own )?\d+\]|(?:[^.[]|\[(?!(?:own )?\d))+/g) ?? [];
  return keys.map((key) => (/^\[(?:own )?\d+\]$/.test(key) ? Number(key.replace(/\D/g, '')) : key));
}

function mapValues<From, To>(map: Record<string, From>, change: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}
