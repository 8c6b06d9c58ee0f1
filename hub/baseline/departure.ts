import type { Change } from '../../shared/footprint.ts';
import type { Json, Path } from '../../shared/json.ts';
import type { Aspect, Stage } from '../log/fields.ts';
import type { CallNode, Node, Value } from '../log/graph.ts';
import type { StepLog } from '../log/run-log.ts';
import type { UsualNode } from './baseline.ts';
import type { Telling } from './telling.ts';

/** One way in which a run is not as it should be: by its baseline, or by what the run itself held a moment before. */
export interface Departure {
  /** `missing` and `extra` are of a call, a row, a message or an error. Any value of one `differs`, if only by not being there. */
  sort: 'missing' | 'extra' | 'differs';
  about: Node['kind'];
  /**
   * What says so. `baseline`: several passing runs of the same journey and inputs. `sample`: a single one, or runs of
   * another text or other inputs. `run`: the run itself.
   */
  by: 'baseline' | 'sample' | 'run';
  stage: Stage;
  step: StepLog;
  order: number;
  /** Absent for what is missing. */
  node?: Node;
  usualNode?: UsualNode;
  /** The call that it lies in, or that should have written the row. */
  call?: CallNode;
  table?: string;
  change?: Change;
  /** Of calls or rows: how many there are, and should be. */
  count?: number;
  usualCount?: number;
  aspect?: Aspect;
  path?: Path;
  /** Absent where the value is not there, or the column did not change. */
  now?: Json;
  /** Absent where it should not be there, or nothing says what it should be. */
  usual?: Json;
  /** Where the run had the right value before. */
  source?: Value;
  /** Of a message that is missing, where no passing run shows it: the step that waited for it. */
  sought?: StepLog;
  /** A sum is short by just this row, which its query passed by for this column. */
  uncounted?: boolean;
  /** Of a row that is missing or one too many. */
  telling?: Telling;
  /** Passing runs differ among themselves in just this, or it is a time and no more, or a message that may yet come. */
  restless?: boolean;
  /** They differ in other changes to its table, as with a cache or a queue, so it may be of that kind too. */
  unsteady?: boolean;
}

export function departureAt(value: Value, more: Partial<Departure> & Pick<Departure, 'by'>): Departure {
  const { stage, order, aspect, path } = value;
  return { ...departureOf(value.node, 'differs', more.by), stage, order, aspect, path, now: value.value, ...more };
}

export function departureOf(node: Node, sort: Departure['sort'], by: Departure['by']): Departure {
  const common = { sort, by, about: node.kind, step: node.step, order: node.order, node };
  if (node.kind === 'call') return { ...common, stage: 'sent', call: node };
  if (node.kind === 'message') return { ...common, stage: 'published', call: node.call };
  if (node.kind === 'row')
    return { ...common, stage: 'stored', call: node.call, table: node.row.table, change: node.row.change };
  return { ...common, stage: node.kind === 'error' && node.seen.kind === 'server-log' ? 'answered' : 'shown' };
}
