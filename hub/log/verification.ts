/** Did anything check this write? One answer, for coverage and for the `unverified` warning. */
import type { Use } from '../../shared/events.ts';
import { groupBy } from '../../shared/group-by.ts';
import { scalarsOf, textOf } from '../../shared/json.ts';
import type { SeenCall } from './calls.ts';
import { keysOf, namedIn, partsChecked, partUsed, textsOf, valuesChecked, valuesIn } from './checked.ts';
import { credentialsSent } from './credentials.ts';
import type { CallNode, Graph, RowNode } from './graph.ts';
import { messagesOf, type SeenMessage } from './messages.ts';
import { missesOf, soughtBy } from './sought.ts';
import { sqlOf, tablesIn } from './mismatches.ts';
import { checksOf, resultOf, type StepLog } from './run-log.ts';
import { StubbedAnswers } from './stubbed-answers.ts';
import { type Named, termsSought } from './terms.ts';
import { refIn, tableTerm, termsTaken, type UpdatedRow, type Write, writesOf } from './writes.ts';

/** Stands among the layers for a check on a step's own rows. */
const FOOTPRINT = 'footprint';
/** Where GraphQL, JSON-RPC and MCP say no, under a status of success. */
const REFUSAL = /^(?:body\.errors?|fault|isError)(?:\.|$)/;

interface NotedWrite extends Write {
  carried: Set<string>;
  /** The terms that it brought into the run, such as the id of what it made. */
  made: string[];
}

/** A checked read that asked for a record by a key. */
interface Lookup {
  layer: string;
  /** Absent where the check is about the record as a whole. */
  compared?: string[];
  /** For each row that it found, the last step before it to update that row. */
  updaters: Map<string, StepLog>;
}

/** For each term, the layers whose checks rest on it. */
class Vouchers {
  readonly #layers = new Map<string, Set<string>>();

  add(terms: Iterable<string>, layers: Iterable<string>): void {
    for (const term of terms)
      for (const layer of layers) this.#layers.set(term, (this.#layers.get(term) ?? new Set<string>()).add(layer));
  }

  of(terms: Iterable<string>): string[] {
    return [...terms].flatMap((term) => [...(this.#layers.get(term) ?? [])]);
  }
}

export class Verification {
  /** The steps that wrote, or gave only their word, and that no check is about. */
  readonly unverified: StepLog[] = [];
  readonly #graph: Graph;
  readonly #stubbed: StubbedAnswers;
  readonly #writes = new Map<StepLog, NotedWrite[]>();
  /** For each term, the event at which the first write that carried it ended. */
  readonly #since = new Map<string, number>();
  /** The parts of each step's result that a fact compared. */
  readonly #agreed = new Map<StepLog, Named[]>();
  /** What later checks compared or asked for; and what they only build on, which speaks for the write that made it. */
  readonly #sought = new Vouchers();
  readonly #builtOn = new Vouchers();
  /** By database, what queries of its tables sought. For a write whose rows are known there, the tables tell instead. */
  readonly #queried = new Map<string, Vouchers>();
  readonly #lookups = new Map<string, Lookup[]>();
  readonly #ofResults = new Vouchers();
  readonly #ofSteps = new Map<StepLog, string[]>();
  readonly #ofReads = new Map<StepLog, string[]>();
  readonly #ofCalls = new Map<number, string[]>();

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#stubbed = new StubbedAnswers(graph);
    const steps = graph.runLog.ended?.outcome === 'passed' ? graph.steps.filter(counts) : [];
    for (const step of steps) this.#noteWrites(step);
    this.#noteFacts();
    // Last first, so that what has been gathered at a step is what began after it had ended.
    const waiting = [...steps];
    for (const step of steps.toSorted((a, b) => endOf(b) - endOf(a))) {
      while ((waiting.at(-1)?.reached.seq ?? 0) > endOf(step)) this.#gather(waiting.pop() as StepLog);
      this.#judge(step);
    }
    this.unverified.reverse();
  }

  /** The layers with a check about a step, or about one of its calls. The step's own layer may be among them. */
  layersFor(step: StepLog, call?: SeenCall): string[] {
    const layers = call ? (this.#ofCalls.get(call.seq) ?? this.#ofReads.get(step)) : this.#ofSteps.get(step);
    return [...new Set(layers)].sort();
  }

  #noteWrites(step: StepLog): void {
    const writes = writesOf(step, this.#graph).map((write): NotedWrite => {
      const sent = new Set(write.sent);
      const carried = new Set([...sent, ...write.got, ...write.tables]);
      const made = write.got.filter((term) => !this.#since.has(term) && !sent.has(term));
      for (const term of carried) if (!this.#since.has(term)) this.#since.set(term, endOf(step));
      return { ...write, carried, made };
    });
    if (writes.length > 0) this.#writes.set(step, writes);
  }

  #noteFacts(): void {
    const { facts, byId } = this.#graph.runLog;
    for (const { fact } of facts.filter((event) => event.fact.outcome === 'agreed')) {
      const uses = fact.values.flatMap((value) => value.uses);
      const layerOf = (use: Use): string | undefined => {
        const step = byId.get(use.step);
        if (isOfRows(use)) return FOOTPRINT;
        const isReal = step && !step.claim && !this.#stubbed.mayLieBehind(step, valuesIn([partUsed(step, use)]));
        return isReal && counts(step) ? step.layer : undefined;
      };
      const sources = [...groupBy(uses, layerOf)];
      for (const use of uses) {
        const step = byId.get(use.step);
        if (!step) continue;
        const others = sources.flatMap(([layer, its]) =>
          layer === FOOTPRINT || its.some((other) => other.step !== use.step) ? (layer ?? []) : [],
        );
        this.#ofResults.add(this.#termsOfUse(use), others);
        if (!this.#agreed.get(step)?.push(partUsed(step, use))) this.#agreed.set(step, [partUsed(step, use)]);
      }
    }
  }

  #judge(step: StepLog): void {
    const writes = this.#writes.get(step) ?? [];
    const ofResult = this.#ofResult(step);
    const tables = new Set(checksOf(step).flatMap(({ from, path }) => (from === 'wrote' ? String(path[0]) : [])));
    const isNamed = ({ row }: RowNode): boolean => tables.has(row.table) || tables.has(`${row.system}.${row.table}`);
    const rows = this.#graph.nodesOf(step, 'row');
    const watched = step.footprints.flatMap(({ footprint }) =>
      footprint.shared || footprint.unseen ? [] : footprint.system,
    );
    const sound = writes.filter(({ call }) => !call || (call.call.by !== 'service' && !wasRefused(call)));
    const main = sound.findLast(({ call }) => call?.rows.length) ?? sound.at(-1) ?? writes.at(-1);
    // A system's answer is its own word, unless the rows bear it out.
    const answered = new Set(rows.length > 0 && !step.claim ? valuesChecked(step).flatMap(termsSought) : []);
    const lastSent = this.#sessionsSent(step);
    const received = this.#receiversOf(step);
    const layers = [...ofResult];
    for (const write of writes) {
      const { call, carried, made, session, stored } = write;
      const wroteHolds = rows.length > 0 ? (call?.rows ?? rows).some(isNamed) : tables.size > 0;
      const own = [
        ...(write === main ? [...ofResult, ...received] : []),
        ...(wroteHolds ? [FOOTPRINT] : []),
        ...(stored.some((term) => answered.has(term)) ? [step.layer] : []),
        ...this.#sought.of(carried),
        ...this.#builtOn.of(made),
        ...write.updated.flatMap((row) => this.#readersOf(row, step)),
        ...[...this.#queried].flatMap(([system, vouchers]) => (watched.includes(system) ? [] : vouchers.of(carried))),
      ];
      const isUsedHere = session.some((term) => (lastSent.get(term) ?? 0) > (call?.order ?? 0));
      const ofSession = [...this.#builtOn.of(session), ...(isUsedHere && step.checked ? [step.layer] : [])];
      if (call) this.#ofCalls.set(call.seq, [...own, ...ofSession]);
      // That a sign-in worked says nothing of what the step went on to write.
      for (const layer of new Set([...own, ...(write === main ? ofSession : [])])) layers.push(layer);
    }
    this.#ofReads.set(step, ofResult);
    this.#ofSteps.set(step, [...new Set(layers)]);
    if (sound.length > 0 && layers.length === 0 && !expectedAnError(step)) this.unverified.push(step);
  }

  /** The layers of the later steps that picked one of its messages. */
  #receiversOf(step: StepLog): string[] {
    const messages = messagesOf(step);
    if (messages.length === 0) return [];
    return this.#graph.steps.flatMap((later) => {
      const pattern = later.reached.seq > step.reached.seq && counts(later) ? soughtBy(later) : undefined;
      const isPicked = ({ system, content }: SeenMessage): boolean =>
        pattern !== undefined && system === later.system && missesOf(pattern, content).length === 0;
      return messages.some(isPicked) ? later.layer : [];
    });
  }

  /** The layers that read the row back as this step left it. Steps are asked about last first. */
  #readersOf({ id, keys, held }: UpdatedRow, step: StepLog): string[] {
    const lookups = new Set(keys.flatMap((key) => this.#lookups.get(key) ?? []));
    return [...lookups].flatMap(({ layer, compared, updaters }) => {
      if (compared && !compared.some((term) => held.has(term))) return [];
      if (!updaters.has(id)) updaters.set(id, step);
      return updaters.get(id) === step ? layer : [];
    });
  }

  /** Adds what a step says of those before it. */
  #gather(step: StepLog): void {
    const graph = this.#graph;
    const values = [...valuesChecked(step), ...valuesIn(this.#agreed.get(step) ?? [])];
    const checks = !step.claim && (step.checked || this.#agreed.has(step)) && !this.#stubbed.mayLieBehind(step, values);
    const layers = new Set([...(checks ? [step.layer] : []), ...(this.#ofSteps.get(step) ?? [])]);
    if (layers.size === 0) return;
    const keys = [...keysOf(step, graph), ...textsOf(step, (action) => action === 'notSee')].flatMap(termsSought);
    this.#builtOn.add([...keys, ...this.#sessionsSent(step).keys()], layers);
    for (const use of step.uses)
      this.#ofResults.add(this.#termsOfUse(use), isOfRows(use) && checks ? [...layers, FOOTPRINT] : layers);
    if (!checks) return;

    const compared = values.map(termsSought);
    const isOfAWrite = (term: string): boolean => (this.#since.get(term) ?? Infinity) < step.reached.seq;
    // One plain word of a longer text is too little to say that a write spelled it out.
    const isSpelledOut = (terms: string[]): boolean =>
      terms.some((term, at) => (at === 0 || /[\s\d=]/.test(term)) && isOfAWrite(term));
    // A count, or a state that no write spelled out, is about the record: so about each write that named it.
    const isOfTheRecord = !this.#writes.has(step) && (compared.length === 0 || !compared.every(isSpelledOut));
    const tables = tablesIn(sqlOf(step)).map((table) => tableTerm(step.system, table));
    const sought = [...compared.flat(), ...(isOfTheRecord ? [...keys, ...termsTaken(step, graph)] : [])];
    this.#sought.add(tables, [step.layer]);
    // Which rows a query is about, its tables tell.
    if (tables.length === 0 && !this.#writes.has(step)) {
      const lookup: Lookup = {
        layer: step.layer,
        updaters: new Map(),
        ...(!isOfTheRecord && { compared: compared.flat() }),
      };
      for (const key of new Set([...keys, ...refIn(step.input ?? null, graph.runLog.header.ref)]))
        if (!this.#lookups.get(key)?.push(lookup)) this.#lookups.set(key, [lookup]);
    }
    // A view is no table that anything wrote.
    if (step.system === undefined || tables.length === 0 || !tables.every(isOfAWrite))
      return this.#sought.add(sought, [step.layer]);
    const queried = this.#queried.get(step.system) ?? new Vouchers();
    this.#queried.set(step.system, queried);
    queried.add(sought, [step.layer]);
  }

  /** Each with the order of the last call that sent it. */
  #sessionsSent(step: StepLog): Map<string, number> {
    const calls = this.#graph.nodesOf(step, 'call');
    return new Map(
      calls.flatMap(({ call, order }) => credentialsSent(call).map((one) => [`${step.actor} ${one}`, order] as const)),
    );
  }

  /** A group hands on what its steps found, so there the value tells which of them it was. */
  #termsOfUse(use: Use): string[] {
    const source = this.#graph.runLog.byId.get(use.step);
    if (!source?.group) return [use.step];
    return namedIn(partUsed(source, use).value).map(({ value }) => `${use.step} gave ${textOf(value)}`);
  }

  #ofResult(step: StepLog): string[] {
    const { byId } = this.#graph.runLog;
    const layers = new Set(this.#ofResults.of([step.id]));
    for (let group = step.parent; group !== undefined; group = byId.get(group)?.parent)
      for (const { value } of valuesIn([{ path: [], value: resultOf(step) ?? null }]))
        for (const layer of this.#ofResults.of([`${group} gave ${textOf(value)}`])) layers.add(layer);
    return [...layers];
  }
}

function counts({ group, phase, ended }: StepLog): boolean {
  return !group && phase === 'steps' && ended?.outcome === 'passed';
}

function endOf({ ended, reached }: StepLog): number {
  return (ended ?? reached).seq;
}

function isOfRows({ path }: Use): boolean {
  return path[0] === 'wrote';
}

/** The step passed, so this is the answer that it expected. An injected error may hide a write that was made. */
function wasRefused({ call: { status = 0, injected, rpcError } }: CallNode): boolean {
  return rpcError !== undefined || (injected?.status ?? status) >= 400;
}

function expectedAnError(step: StepLog): boolean {
  return partsChecked(step).some(
    ({ path, value }) => REFUSAL.test(path.join('.')) && [...scalarsOf(value)].some(([one]) => Boolean(one)),
  );
}
