/** The store, in SQL that every engine takes. */
import { randomUUID } from 'node:crypto';
import { BatchStore } from './batches.ts';
import { statementsFor } from './commit.ts';
import type { Driver, SqlValue, Statement } from './driver.ts';
import { HubStore } from './hubs.ts';
import { LockStore } from './locks.ts';
import { NoteStore } from './notes.ts';
import { pruneRuns, type Retention } from './prune.ts';
import type { AgentRecord, Change, Decision, Hint, RunFilter, RunRecord, Store, StoredEvent } from './store.ts';
import { TokenStore } from './tokens.ts';
import { type Trouble, watchForTrouble } from './trouble.ts';

/** How long a taken offer stays hidden. If its taker dies before claiming it, it then shows again. */
const RESERVATION_MS = 1000;

/** A hint must stay small; polling finds the rest. */
const HINTED = 20;

const TAKERS_AT_ONCE = 16;

type Taken = { runId: string; step: string };

const RUN_COLUMNS = `id, pool, journey, environment, build, request_id as "requestId", started_at as "startedAt",
  ended_at as "endedAt", outcome, summary`;

export class SqlStore implements Store {
  readonly tokens: TokenStore;
  readonly notes: NoteStore;
  readonly batches: BatchStore;
  readonly hubs: HubStore;
  readonly locks: LockStore;
  readonly trouble: () => Trouble | undefined;
  readonly #driver: Driver;
  readonly #sender = randomUUID();
  #reserved: (Taken & { until: number })[] = [];

  constructor(driver: Driver) {
    ({ driver: this.#driver, trouble: this.trouble } = watchForTrouble(driver));
    this.tokens = new TokenStore(this.#driver);
    this.notes = new NoteStore(this.#driver);
    this.batches = new BatchStore(this.#driver);
    this.locks = new LockStore(this.#driver);
    this.hubs = new HubStore(this.#driver);
  }

  onHint(listener: (hint: Hint) => void): void {
    this.#driver.hints?.listen((text) => {
      if (!text.startsWith(this.#sender)) listener(JSON.parse(text.slice(this.#sender.length)) as Hint);
    });
  }

  commit(change: Change): Promise<boolean> {
    const { runId, offers: { list = [] } = {}, ended } = change;
    if (change.offers) this.#reserved = this.#reserved.filter((reserved) => reserved.runId !== runId);
    const offers = list.slice(0, HINTED).map(({ queue, readyAt }) => ({ queue: queue.slice(0, 200), readyAt }));
    const hint: Hint = { runId, offers, ended: (ended?.agents ?? change.released)?.slice(0, HINTED) };
    const notice = (offers.length > 0 || hint.ended) && this.#driver.hints?.send(this.#sender + JSON.stringify(hint));
    return this.#driver.transact([...statementsFor(change), ...(notice ? [notice] : [])]);
  }

  async readEvents(runId: string, after = 0): Promise<StoredEvent[]> {
    const rows = await this.#driver.query<StoredEvent>(
      `select e.seq, e.json, s.bytes as sealed from events e left join sealed s on s.run_id = e.run_id and s.seq = e.seq
       where e.run_id = ? and e.seq > ? order by e.seq`,
      [runId, after],
    );
    return rows.map(withoutNulls);
  }

  async readVerdict(runId: string): Promise<string | undefined> {
    return (await this.#column<string>('select json from verdicts where run_id = ?', [runId]))[0];
  }

  async readLargeValue(runId: string, hash: string): Promise<Buffer | undefined> {
    return (
      await this.#column<Buffer>('select bytes from large_values where run_id = ? and hash = ?', [runId, hash])
    )[0];
  }

  async getRun(id: string): Promise<RunRecord | undefined> {
    return (await this.#driver.query<RunRecord>(`select ${RUN_COLUMNS} from runs where id = ?`, [id])).map(
      withoutNulls,
    )[0];
  }

  async othersBusySince(
    { id, environment = '', rival = id }: Pick<RunRecord, 'id' | 'environment'> & { rival?: string },
    since: number,
  ): Promise<boolean> {
    const other = "select id from runs where id not in (?, ?) and coalesce(environment, '') = ?";
    const found = await this.#column(
      `${other} and outcome = 'running' and busy_until > ? union all ${other} and ended_at > ? limit 1`,
      [id, rival, environment, since, id, rival, environment, since],
    );
    return found.length > 0;
  }

  async listRuns(filter: RunFilter): Promise<RunRecord[]> {
    const conditions: [string, SqlValue | undefined][] = [
      ['journey = ?', filter.journey],
      ["coalesce(environment, '') = ?", filter.environment === null ? '' : filter.environment],
      ['pool = ?', filter.pool],
      ['(inputs_hash = ? or inputs_hash is null)', filter.inputsHash],
      ['outcome = ?', filter.outcome],
      ['request_id = ?', filter.requestId],
      ['trace_id = ?', filter.traceId],
      ['id >= ?', filter.idPrefix],
      ['id < ?', filter.idPrefix && `${filter.idPrefix}zzzzzzzzzzzzzzzzzzzzzzzz`],
      ['id < ?', filter.before],
      [
        'trial = ?',
        (filter.pool ?? filter.idPrefix ?? filter.traceId ?? filter.requestId) === undefined ? 0 : undefined,
      ],
    ];
    const given = conditions.filter((condition): condition is [string, SqlValue] => condition[1] !== undefined);
    const where = given.map(([sql]) => sql).join(' and ') || '1 = 1';
    const values = [...given.map(([, value]) => value), filter.limit];
    const rows = await this.#driver.query<RunRecord>(
      `select ${RUN_COLUMNS} from runs where ${where} order by id desc limit ?`,
      values,
    );
    return rows.map(withoutNulls);
  }

  journeyNames(limit: number): Promise<string[]> {
    return this.#column('select distinct journey from runs order by journey limit ?', [limit]);
  }

  async awaitingApproval(): ReturnType<Store['awaitingApproval']> {
    const rows = await this.#driver.query<{ id: string; pool: string; awaiting: string }>(
      "select id, pool, awaiting from runs where outcome = 'running' and awaiting is not null order by id",
    );
    return rows.map(({ awaiting, ...run }) => ({ ...run, steps: JSON.parse(awaiting) as string[] | null }));
  }

  async countOpenRuns(pool: string, which?: 'not idle'): Promise<number> {
    const sql = `select count(*) from runs where outcome = 'running' and pool = ?${which ? ' and idle = 0' : ''}`;
    return (await this.#column<number>(sql, [pool]))[0] ?? 0;
  }

  async prune(retention: Retention): Promise<number> {
    const removed = await pruneRuns(this.#driver, retention);
    if (removed > 0) await this.batches.removeEmpty();
    return removed;
  }

  async leaveDecision(decision: Decision): Promise<void> {
    const sql = 'insert into decisions (run_id, step, json) values (?, ?, ?) on conflict do nothing';
    await this.#driver.query(sql, [decision.runId, decision.step, JSON.stringify(decision)]);
  }

  async decisionsFor(pool: string): Promise<Decision[]> {
    const sql = 'select json from decisions where (select pool from runs where id = run_id) = ?';
    return (await this.#column<string>(sql, [pool])).map((json) => JSON.parse(json) as Decision);
  }

  async removeDecision({ runId, step }: Decision): Promise<void> {
    await this.#driver.query('delete from decisions where run_id = ? and step = ?', [runId, step]);
  }

  dueRuns(time: number): ReturnType<Store['dueRuns']> {
    return this.#driver.query(
      'select id, pool, wake_at as "wakeAt" from runs where wake_at <= ? order by wake_at limit 500',
      [time],
    );
  }

  pastReviews(run: Pick<RunRecord, 'journey' | 'environment'>, observer: string, limit: number): Promise<string[]> {
    return this.#column(
      `select v.json from runs r join reviews v on v.run_id = r.id and v.observer = ?
       where r.journey = ? and coalesce(r.environment, '') = ? order by r.id desc limit ?`,
      [observer, run.journey, run.environment ?? '', limit],
    );
  }

  async takeOffer(pool: string, queues: readonly string[], now: number): ReturnType<Store['takeOffer']> {
    const ready = `from offers where pool = ? and queue in (${queues.map(() => '?').join(', ')}) and ready_at <= ? order by ready_at`;
    const values = [pool, ...queues, now];
    const { skipLocked } = this.#driver;
    if (skipLocked === undefined) return this.#reserveHere(`select run_id as "runId", step ${ready}`, values, now);
    const [taken] = await this.#driver.query<Taken>(
      `update offers set ready_at = ? where (run_id, step) in (select run_id, step ${ready} limit 1 ${skipLocked})
       returning run_id as "runId", step`,
      [now + RESERVATION_MS, ...values],
    );
    return taken;
  }

  /** With one writer at a time, a reservation is not worth a write. Two processes may then race, which `commit` settles. */
  async #reserveHere(sql: string, values: SqlValue[], now: number): Promise<Taken | undefined> {
    this.#reserved = this.#reserved.filter(({ until }) => until > now);
    // SQLite prepares a statement anew whenever its limit is bound, so the limit is written out, in a few sizes.
    const limit = (Math.ceil(this.#reserved.length / TAKERS_AT_ONCE) + 1) * TAKERS_AT_ONCE;
    const offers = await this.#driver.query<Taken>(`${sql} limit ${limit}`, values);
    const free = offers.find(
      (offer) => !this.#reserved.some(({ runId, step }) => runId === offer.runId && step === offer.step),
    );
    if (free) this.#reserved.push({ ...free, until: now + RESERVATION_MS });
    return free;
  }

  async waitingWork(pool: string, now: number): ReturnType<Store['waitingWork']> {
    return {
      queues: await this.#column('select distinct queue from offers where pool = ? and ready_at <= ?', [pool, now]),
      agents: await this.#column('select distinct agent_id from releases'),
    };
  }

  async takeReleases(agentId: string): Promise<string[]> {
    if ((await this.#driver.query('select 1 from releases where agent_id = ? limit 1', [agentId])).length === 0)
      return [];
    return this.#column('delete from releases where agent_id = ? returning run_id', [agentId]);
  }

  async saveAgent(agent: AgentRecord): Promise<void> {
    await this.#driver.query(
      `insert into agents (id, pool, seen_at, json) values (?, ?, ?, ?)
       on conflict (id) do update set seen_at = excluded.seen_at, json = excluded.json`,
      [agent.id, agent.pool, agent.seenAt, JSON.stringify(agent)],
    );
  }

  async getAgent(id: string): Promise<AgentRecord | undefined> {
    return (await this.#agents('id = ?', [id]))[0];
  }

  listAgents(pool: string, seenSince: number): Promise<AgentRecord[]> {
    return this.#agents('pool = ? and seen_at >= ?', [pool, seenSince]);
  }

  async removeAgents({ pool = '', seenBefore = 0 }: Parameters<Store['removeAgents']>[0]): Promise<void> {
    await this.#driver.transact([
      ['delete from agents where pool = ? or seen_at < ?', [pool, seenBefore]],
      ['delete from releases where agent_id not in (select id from agents)'],
    ]);
  }

  async putArtifact(runId: string, id: string, part: number, bytes: Buffer): Promise<void> {
    const sql = 'insert into artifacts (run_id, id, part, bytes) values (?, ?, ?, ?) on conflict do nothing';
    await this.#driver.query(sql, [runId, id, part, bytes]);
  }

  async getArtifact(runId: string, id: string): Promise<Buffer | undefined> {
    const parts = await this.#column<Buffer>('select bytes from artifacts where run_id = ? and id = ? order by part', [
      runId,
      id,
    ]);
    return parts.length === 0 ? undefined : Buffer.concat(parts);
  }

  async putUpload(runId: string, id: string, part: number, sealed: Buffer): Promise<void> {
    const sql = 'insert into uploads (run_id, id, part, bytes) values (?, ?, ?, ?) on conflict do nothing';
    await this.#driver.query(sql, [runId, id, part, sealed]);
  }

  readUpload(runId: string, id: string): Promise<Buffer[]> {
    return this.#column('select bytes from uploads where run_id = ? and id = ? order by part', [runId, id]);
  }

  async removeUpload(runId: string, id: string): Promise<void> {
    await this.#driver.query('delete from uploads where run_id = ? and id = ?', [runId, id]);
  }

  close(): Promise<void> {
    return this.#driver.close();
  }

  async #agents(where: string, values: SqlValue[]): Promise<AgentRecord[]> {
    return (await this.#column<string>(`select json from agents where ${where}`, values)).map(
      (json) => JSON.parse(json) as AgentRecord,
    );
  }

  async #column<Value>(...statement: Statement): Promise<Value[]> {
    return (await this.#driver.query<object>(...statement)).map((row) => Object.values(row)[0] as Value);
  }
}

function withoutNulls<Row extends object>(row: Row): Row {
  return Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as Row;
}
