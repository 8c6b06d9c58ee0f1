import { storyOf } from '../../../hub/verdict/story.ts';
import { logOf } from '../../support/logs.ts';

export const story = (steps, options = {}) => storyOf(logOf(steps, options));

/** Two controls, from a function that gives the steps of the nth run. */
export const controlsOf = (stepsOf) => [story(stepsOf(1)), story(stepsOf(2))] as const;
