import type { Story } from '../../../verdict/story.ts';
import type { RunData } from '../../page-data.ts';

/** A run as its components take it. */
export interface Run extends RunData {
  story: Story;
}

export interface OfRun {
  run: Run;
}
