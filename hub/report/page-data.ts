/** What the pages are given to draw. */
import type { LoggedEvent } from '../../shared/events.ts';
import type { ObservationOf } from '../../shared/observation.ts';
import type { WaitingName } from '../engine/approvals.ts';
import type { CasesProgress } from '../insights/cases.ts';
import type { Resilience } from '../resilience/report.ts';
import type { CaseRecord } from '../store/batches.ts';
import type { RunRecord } from '../store/store.ts';
import type { TrialPart } from '../verdict/narration/trial.ts';
import type { Verdict } from '../verdict/verdict.ts';

export type RunRow = Omit<RunRecord, 'pool'> & {
  tags?: string[];
  mark?: 'quarantined' | 'flaky' | 'setup';
  /** What it was to `resilience`. */
  role?: TrialPart['role'];
  /** What to say under its name, if not its summary. */
  note?: string;
};

export interface RunData {
  verdict: Verdict;
  log: LoggedEvent[];
  /** Where the page finds each artifact that it has, by id. */
  files: Record<string, string>;
}

/** What a report holds beside its runs. Each part is drawn above their list. */
export interface ReportExtras {
  resilience?: Resilience;
}

export interface ReportIndex extends ReportExtras {
  runs: RunRow[];
  /** Each cause that several runs have, with their ids. */
  causes: { title: string; message: string; runs: string[] }[];
  /** And each security warning. */
  warnings: ReportIndex['causes'];
  gaps: string[];
}

export interface HubStatus {
  /** What the viewer's token allows. */
  may: { run: boolean; approve: boolean };
  agents: { name: string; version?: string; layers: string[]; observes: boolean; quietMs: number }[];
  /** The page asks once for the details of each. */
  approvals: WaitingName[];
}

export const CASES_A_PAGE = 50;

export interface CasesPage extends CasesProgress {
  journey: string;
  /** That of the run which was asked about. */
  position: number;
  cases: CaseRecord[];
}

export function artifactsIn(log: LoggedEvent[]): ObservationOf<'artifact'>[] {
  return log.flatMap((event) =>
    event.type === 'observed' && event.observation.kind === 'artifact' ? event.observation : [],
  );
}

/** A page shows these itself. SVG is not among them, since it can hold a script. */
export function isPicture(mediaType: string): boolean {
  return /^image\/(png|jpeg|webp|gif)$/.test(mediaType);
}
