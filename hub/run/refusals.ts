/** Holds a pinned race to its `refusal`, which says whether one of its two calls must lose, or may. */
import { bothAnswers, wasOneRefused } from '../../shared/fault.ts';
import { begunSteps, racedIn } from './faults.ts';
import { publishFinding } from './findings.ts';
import type { Leaf, RunState } from './state.ts';
import type { Transition } from './transition.ts';

/** Undefined unless the step's own fault has a `refusal`, and its calls met. */
function outcomeOfRace(state: RunState, node: Leaf): { refused: boolean; answers: string; seq: number } | undefined {
  const { fault } = node.step;
  const raced = fault?.refusal && state.request.header.trial?.step !== node.id ? racedIn(state, node) : undefined;
  const rivalFailed = fault?.kind === 'rivals' && state.rivalry.heard.after?.passed === false;
  return raced && { refused: wasOneRefused(raced) || rivalFailed, answers: bothAnswers(raced), seq: raced.seq };
}

/** Its `wrote` is of two calls that went through, and only one did. */
export function isSparedItsWrote(state: RunState, node: Leaf): boolean {
  return node.step.fault?.refusal === 'allowed' && outcomeOfRace(state, node)?.refused === true;
}

export function reportRefusals(transition: Transition): void {
  const { state } = transition;
  for (const node of begunSteps(state)) {
    const race = node.outcome === 'passed' ? outcomeOfRace(state, node) : undefined;
    if (!race) continue;
    const [{ id, step }, evidence] = [node, [race.seq]];
    if (step.fault?.refusal === 'required' && !race.refused) {
      const message = `Both won: the two calls of the step ${id} went through, and one must be refused.`;
      publishFinding(transition, id, { kind: 'race', severity: 'error', message, evidence });
    } else if (step.wrote !== undefined && isSparedItsWrote(state, node)) {
      const message = `The two calls of ${id} were answered ${race.answers}. One was refused, so \`wrote\` was not checked.`;
      publishFinding(transition, id, { kind: 'refused', severity: 'info', message, evidence });
    }
  }
}
