/** What is going on right now, shown while runs are under way. */
import { formatDuration } from '../../shared/duration.ts';
import type { LoggedEvent } from '../../shared/events.ts';
import { truncate } from '../../shared/text.ts';
import { extendStory, type StepStory, type Story, storyOf } from '../verdict/story.ts';
import { type Colors, plain } from './terminal-text.ts';
import { sign } from './verdict-text.ts';

const RECENT_STEPS = 12;

export class Progress {
  readonly #stories = new Map<string, Story>();

  add(runId: string, events: LoggedEvent[]): void {
    const story = this.#stories.get(runId);
    if (story) for (const event of events) extendStory(story, event);
    else if (events[0]?.type === 'run-started') this.#stories.set(runId, storyOf(events));
  }

  remove(runId: string): void {
    this.#stories.delete(runId);
  }

  lines(colors: Colors, now: number): string[] {
    const recent = this.#stories.size === 1 ? RECENT_STEPS : 1;
    return [...this.#stories.values()].flatMap((story) => [
      `${sign('running', colors)} ${colors.bold(plain(story.header.journey))} ${colors.dim(formatDuration(Math.max(0, now - story.startedAt)))}`,
      ...story.steps.slice(-recent).flatMap((step) => (step.group ? [] : stepLine(step, story, colors))),
    ]);
  }
}

function stepLine(step: StepStory, story: Story, colors: Colors): string {
  const waiting = step.awaitsApproval ? colors.yellow(`  waits for: throughline approve ${story.header.id}`) : '';
  return `  ${sign(step.ended?.outcome ?? 'running', colors)} ${step.id}  ${colors.dim(step.label ?? step.layer)}  ${truncate(plain(step.title), 60)}${waiting}`;
}
