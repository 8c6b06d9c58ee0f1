/** The checks that a journey lacks, and that held in each of its passing runs. */
import { isObject, type Json, type JsonObject, type Path, scalarsOf, textOf, valueAt } from '../../shared/json.ts';
import { unused } from '../../shared/text.ts';
import { failedChecks, type RunLog } from '../log/run-log.ts';
import { learnCalls } from './calls.ts';
import { learnFacts } from './facts.ts';
import { Material } from './material.ts';
import { learnFrames, learnMessageSteps, type NewStep } from './messages.ts';
import { Pass, type Passes } from './passes.ts';
import { learnWrote } from './rows.ts';
import { unstoredIn } from './unstored.ts';

export interface Proposal {
  /** `path` is the step's within the journey. */
  steps: { id: string; path: Path; checks: JsonObject }[];
  /** Steps that receive messages. `path` is that of the step at the top of the journey which each is to follow. */
  added: { path: Path; step: NewStep['step'] }[];
  agree: JsonObject;
  /** Tables that change by themselves, and are let be. */
  restless: string[];
  /** What was typed into a write, and is in none of the run's rows. */
  unstored: string[];
}

/** What failed in a run with the proposed checks, and is not to be proposed again. */
export interface Doubts {
  tables: Set<string>;
  /** As `STEP KEY`. */
  calls: Set<string>;
  /** The ids of new steps, and of those whose frames were checked. */
  messages: Set<string>;
  /** The values of facts. */
  values: Set<string>;
}

/** `runs` has the latest first. `journey` is what the file says, and `written` its text. */
export function propose(runs: RunLog[], journey: JsonObject, written: string, doubts: Doubts): Proposal {
  const passes = runs.map((run) => new Pass(run)) as Passes;
  const own = stepsIn(journey.steps, ['steps']).filter(({ id }) => passes.every((pass) => pass.step(id)));
  const material = new Material(
    passes,
    written,
    own.map(({ id }) => id),
    doubts.tables,
  );
  const steps = own.flatMap(({ id, path, step }) => {
    const calls = 'calls' in step ? undefined : learnCalls(id, material, (key) => doubts.calls.has(`${id} ${key}`));
    const wrote = 'wrote' in step ? undefined : learnWrote(id, material);
    const expect = 'expect' in step || doubts.messages.has(id) ? undefined : learnFrames(id, material);
    const checks = { ...(calls && { calls }), ...(wrote && { wrote }), ...(expect && { expect }) };
    return Object.keys(checks).length > 0 ? { id, path, checks } : [];
  });
  const top = Array.isArray(journey.steps) ? journey.steps : [];
  const added = learnMessageSteps(material, new Set(written.match(/\w+/g)), doubts.messages).flatMap(
    ({ after, step }) => {
      // A step within a `use`, an `each` or a `parallel` is followed once all of that has ended.
      const id = after.replace(/[.[].*/, '');
      const at = top.findIndex(
        (one) => valueAt(one, ['id']) === id || stepsIn([one], []).some((inner) => inner.id === id),
      );
      return at < 0 ? [] : { path: ['steps', at], step };
    },
  );
  return {
    steps,
    added,
    agree: newFacts(material, journey.agree, doubts),
    restless: [...material.restless].sort(),
    unstored: steps.flatMap(({ id, checks }) => (checks.wrote ? unstoredIn(id, passes[0]) : [])),
  };
}

export function isEmpty({ steps, added, agree }: Proposal): boolean {
  return steps.length + added.length + Object.keys(agree).length === 0;
}

/** Those that the file itself holds, and that run once. */
function stepsIn(list: Json | undefined, path: Path): { id: string; path: Path; step: JsonObject }[] {
  return (Array.isArray(list) ? list : []).flatMap((step, at) => {
    if (!isObject(step) || 'each' in step) return [];
    if ('parallel' in step) return stepsIn(step.parallel, [...path, at, 'parallel']);
    return typeof step.id === 'string' ? { id: step.id, path: [...path, at], step } : [];
  });
}

function newFacts(material: Material, existing: Json | undefined, doubts: Doubts): JsonObject {
  const had = [...scalarsOf(existing)].map(([value]) => textOf(value));
  const isHad = (template: string): boolean => {
    const [reference] = /\w+(?:\.\w+|\[[^\]]+\])+/.exec(template.replaceAll(/\$\{run\.[^}]*\}/g, '')) ?? [];
    return (
      reference !== undefined &&
      template.startsWith('${') &&
      had.some((one) => one.split(/[\s(){},]/).includes(reference))
    );
  };
  const names = new Set(Object.keys(isObject(existing) ? existing : {}));
  const facts: JsonObject = {};
  for (const { name, step, fact } of learnFacts(material)) {
    if (fact.values.some((value) => isHad(value) || doubts.values.has(value))) continue;
    const word =
      [name, `${step} ${name}`].map((one) => one.replace(/\W+/g, '_')).find((one, at) => at > 0 || !names.has(one)) ??
      name;
    facts[unused(word, names)] = fact;
  }
  return facts;
}

/** Notes which of the proposed checks a run did not pass. False if it failed on anything else. */
export function noteDoubts({ steps, facts }: RunLog, proposal: Proposal, doubts: Doubts): boolean {
  const count = (): number => Object.values(doubts).reduce((sum: number, { size }: Set<string>) => sum + size, 0);
  const before = count();
  for (const step of steps) {
    const isNew = proposal.added.some((one) => one.step.id === step.id);
    if (isNew && step.ended?.outcome === 'failed' && !step.ended.afterSkip) doubts.messages.add(step.id);
    const checks = proposal.steps.find(({ id }) => id === step.id)?.checks ?? {};
    for (const { from, path } of failedChecks(step).filter((check) => check.from in checks)) {
      if (from === 'calls') doubts.calls.add(`${step.id} ${path[0]}`);
      else if (from === 'expect') doubts.messages.add(step.id);
      else doubts.tables.add(String(path[path[0] === '$only' ? 1 : 0]));
    }
  }
  const ranThrough = steps.every(({ ended }) => ended?.outcome === 'passed' || ended?.skipped === 'condition');
  for (const { fact } of ranThrough ? facts : [])
    if (fact.outcome !== 'agreed')
      for (const [value, [key]] of scalarsOf(proposal.agree[fact.name]))
        if (key === 'values') doubts.values.add(textOf(value));
  return count() > before;
}
