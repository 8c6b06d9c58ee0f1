import { messageOf } from '../../shared/text.ts';

/** An expression or a pattern could not be worked out. The message is for the journey's author. */
export class EvaluationError extends Error {
  override readonly name = 'EvaluationError';
}

export type Evaluated<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

export function attempt<Value>(evaluate: () => Value): Evaluated<Value> {
  try {
    return { value: evaluate() };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
