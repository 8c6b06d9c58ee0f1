/**
 * Everything that went wrong in a page during a step, each weighed by how closely it is tied to the step's failure.
 * docs/verdict.md explains the weights.
 */
import { formatDuration } from '../../shared/duration.ts';
import { callMatches } from '../language/calls.ts';
import { isBackground, isExpected, isUsual, recoveredIn, triggerOf } from './bystanders.ts';
import { callLead } from './call-lead.ts';
import { isWrite, jsonIn, nameOf, type SeenCall, signatureOf, type Trouble, troubleOf } from './calls.ts';
import type { Inquiry } from './inquiry.ts';
import type { Lead } from './lead.ts';
import { shapeChange } from './shape.ts';
import { errorOf, failedChecks, lastSeen, type Seen, type StepStory } from './story.ts';
import { callerOf, quote, sentence } from './words.ts';

export interface Suspect {
  lead: Lead;
  weight: number;
  at: number;
}

export const WEIGHT = {
  /** Each suspect starts with this. */
  present: 1,
  /** The last passing run did not have it. */
  new: 1,
  /** It came in answer to the step's last action. */
  triggered: 2,
  /** It is a write, the page itself, or the page's own code failing to load. */
  vital: 2,
  /** The journey's own check names it, or the screen repeats its words. */
  named: 5,
  /** A step that passed had it too. */
  survived: -2,
  thirdParty: -2,
  background: -5,
} as const;

/** A call that was answered in the end counts as slow from here, if the page had lost patience. */
const SLOW_MS = 1000;

/** The browser's own remarks on requests, which the calls tell better. */
const NETWORK_REMARK = /^Failed to load resource|CORS policy|net::ERR_/;

type Thrown = Seen<'page-error'> | Seen<'console'>;

export function suspectsIn(step: StepStory, inquiry: Inquiry): Suspect[] {
  const trigger = triggerOf(step);
  const since = trigger?.startedAt ?? 0;
  const survived = new Set(inquiry.steps.filter(({ ended }) => ended?.outcome === 'passed').flatMap(noiseOf));
  const usual = new Set(inquiry.lastPass?.steps.flatMap(noiseOf));
  const weigh = (at: number, key: string, signs: Partial<Record<keyof typeof WEIGHT, boolean>>): number => {
    const history = inquiry.lastPass ? { new: true } : { survived: survived.has(key) };
    const all = Object.entries({ present: true, triggered: at >= since, ...history, ...signs });
    return all.reduce((sum, [sign, holds]) => sum + (holds ? WEIGHT[sign as keyof typeof WEIGHT] : 0), 0);
  };

  const recovered = recoveredIn(step);
  const screen = lastSeen(step, 'screen').at(-1);
  const failedAction = lastSeen(step, 'action').find(({ outcome }) => outcome === 'failed');
  const calls = lastSeen(step, 'call').flatMap((call): Suspect[] => {
    const isScript = call.by === 'asset' && /\.m?js(?:\?|$)/.test(call.url);
    if (call.by === 'step' || (call.by === 'asset' && !isScript) || isExpected(call, step)) return [];
    const trouble = troubleOf(call) ?? lateness(call, failedAction, inquiry) ?? drift(call, inquiry);
    if (!trouble) return [];
    const checked = isChecked(call, step);
    if (!checked && (recovered.has(call) || isUsual(call, inquiry))) return [];
    const echoed = (trouble.said?.length ?? 0) > 8 && screen?.text.includes(trouble.said ?? '') === true;
    const weight = weigh(call.startedAt, signatureOf(call), {
      vital: isWrite(call) || isScript || call.url === screen?.url || (call.by === 'document' && !!call.failure),
      named: checked || echoed,
      thirdParty: !inquiry.isOurs(call.url),
      background: !checked && isBackground(call.url, call.operation),
    });
    const lead = callLead(step, call, trouble, 'likely');
    return [{ lead: isScript ? { ...lead, kind: 'script-error', symptom: false } : lead, weight, at: call.startedAt }];
  });

  const thrown = thrownIn(step).flatMap((error): Suspect[] => {
    const text = textOf(error);
    const logged = error.kind === 'console';
    // Pages log freely, so a logged error counts only as the answer to something that the customer did.
    if (usual.has(fingerprint(error)) || (logged && (error.at < since || trigger?.action === 'goto'))) return [];
    const script = logged ? error.url : /https?:\/\/[^\s)]+/.exec(error.stack ?? '')?.[0];
    const weight = weigh(error.at, fingerprint(error), {
      present: !logged,
      vital: !logged && text.startsWith('SyntaxError') && error.at < since,
      thirdParty: script !== undefined && !inquiry.isOurs(script),
      background: script !== undefined && isBackground(script),
    });
    const after = trigger && error.at >= since ? ` after \`${trigger.action}\` on ${trigger.target}` : '';
    const message = sentence(`a script on ${callerOf(step)} ${logged ? 'logged' : 'threw'} ${quote(text)}${after}`);
    const lead: Lead = {
      kind: 'script-error',
      source: 'product',
      step: step.id,
      confidence: 'likely',
      message,
      evidence: [error.seq],
    };
    return [{ lead, weight, at: error.at }];
  });
  return [...calls, ...thrown].sort((a, b) => b.weight - a.weight || a.at - b.at);
}

/** Whether it is this very call that the step complains of. */
function isChecked(call: SeenCall, step: StepStory): boolean {
  const error = errorOf(step);
  if (error?.kind === 'contract') return call.violations !== undefined;
  const awaited = error?.details?.call;
  const listed = failedChecks(step).filter(({ from, path }) => from === 'calls' && path[1] === 'status');
  return [awaited, ...listed.map(({ path }) => path[0])].some(
    (key) => typeof key === 'string' && callMatches(key, call),
  );
}

/** A call that succeeded, but only after the step, or the page's own timer, had stopped waiting. */
function lateness(call: SeenCall, failed: Seen<'action'> | undefined, inquiry: Inquiry): Trouble | undefined {
  if (!failed || call.failure || call.durationMs < Math.min(SLOW_MS, failed.durationMs * 0.8)) return undefined;
  if (call.startedAt + call.durationMs < failed.startedAt + Math.min(SLOW_MS, failed.durationMs) / 2) return undefined;
  if (inquiry.inLastPass(call).some(({ durationMs }) => durationMs * 2 > call.durationMs)) return undefined;
  return { kind: 'slow-call', words: `had to wait ${formatDuration(call.durationMs)} for ${nameOf(call)}` };
}

/** A call that succeeded, with an answer of another form than in the last passing run. */
function drift(call: SeenCall, inquiry: Inquiry): Trouble | undefined {
  if (call.by !== 'page' || !call.responseBody || call.responseBody.endsWith('…')) return undefined;
  const changes = inquiry
    .inLastPass(call)
    .map(({ responseBody }) => shapeChange(jsonIn(responseBody), jsonIn(call.responseBody)));
  if (changes.length === 0 || changes.includes(undefined)) return undefined;
  const words = `got an answer from ${nameOf(call)} that has changed since the last passing run: ${changes[0]}`;
  return { kind: 'contract', words };
}

function thrownIn(step: StepStory): Thrown[] {
  const logged = lastSeen(step, 'console').filter(({ level, text }) => level === 'error' && !NETWORK_REMARK.test(text));
  return [...lastSeen(step, 'page-error'), ...logged];
}

function textOf(error: Thrown): string {
  return error.kind === 'console' ? error.text : error.message;
}

function fingerprint(error: Thrown): string {
  return textOf(error).replace(/\w*\d\w*/g, '#');
}

/** What was wrong in a step's page, in a form that is the same from step to step and from run to run. */
function noiseOf(step: StepStory): string[] {
  return [...lastSeen(step, 'call').filter(troubleOf).map(signatureOf), ...thrownIn(step).map(fingerprint)];
}
