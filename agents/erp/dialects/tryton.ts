import { isObject, type Json, type JsonObject, scalarsOf, textOf, valueAt } from '../../../shared/json.ts';
import { truncate } from '../../../shared/text.ts';
import { StepFailure } from '../../kit/failure.ts';
import { accepted, type Connection, unreadable } from '../connection.ts';
import { allOf, type Erp, rowLimit } from '../erp.ts';
import { clausesOf, type Operator, type Query } from '../input.ts';
import { type Line, sideByColumn, withoutUndoneDocuments } from '../posting.ts';
import { fromTryton, toTryton } from './tryton-values.ts';

const OPERATORS: Record<Operator, string> = { $eq: '=', $ne: '!=', $gt: '>', $gte: '>=', $lt: '<', $lte: '<=' };
const LINE_FIELDS = ['debit', 'credit', 'account.code', 'account.name', 'currency.code', 'move.number', 'move.date'];

/** Tryton over JSON-RPC. Its `url` ends in the database's name. */
export function tryton(connection: Connection): Erp {
  const { base, settings } = connection;
  const { company, referenceField = 'description' } = settings;
  if (new URL(base).pathname === '/') {
    throw new StepFailure('journey', "A Tryton system's `url` must end in the name of its database.", {
      hint: `For example: ${base}/books`,
    });
  }
  if (company && !/^\d+$/.test(company))
    throw new StepFailure('journey', `A Tryton system's \`company\` is its id, and "${company}" is not a number.`);
  const context = company ? { company: Number(company) } : {};

  async function call(name: string, params: Json[], writes?: true): Promise<Json[]> {
    const method = `model.${name}`;
    const json = { id: 1, method, params: toTryton([...params, context as JsonObject]) };
    const url = new URL(`${base}/`);
    const response = accepted(await connection.send({ method: 'POST', url, json, operation: method, writes }));
    const { result, error } = isObject(response.body) ? response.body : ({} as JsonObject);
    if (error) throw new StepFailure('system', `Tryton refused ${name}: ${reasonIn(error)}`);
    if (!Array.isArray(result)) throw unreadable(response, "Tryton's JSON-RPC");
    return result.map(fromTryton);
  }

  async function query(asked: Query): Promise<JsonObject[]> {
    const { entity, filter = [], select, orderBy, expand } = asked;
    if (typeof filter === 'string' || expand) {
      throw new StepFailure('journey', 'Text as `filter`, and `expand`, are for OData; this system is Tryton.', {
        hint: 'Filter by fields with their values, or by a domain. Select a related field as `party.name`.',
      });
    }
    const domain = Array.isArray(filter)
      ? (filter as Json[])
      : clausesOf(filter).map(({ field, operator, values }) =>
          values.length > 1 ? [field, 'in', values] : [field, OPERATORS[operator], ...values],
        );
    const order = orderBy?.map((item) => [item.replace(/\s.*/, ''), /\sdesc$/i.test(item) ? 'DESC' : 'ASC']) ?? null;
    const rows = await call(`${entity}.search_read`, [domain, 0, rowLimit(asked), order, select ?? ['rec_name']]);
    return allOf(rows.filter(isObject), entity);
  }

  function postedLines(clause: Json[]): Promise<JsonObject[]> {
    const filter = [clause, ['move.state', '=', 'posted'], ...(company ? [['move.company', '=', +company]] : [])];
    return query({ entity: 'account.move.line', filter, select: LINE_FIELDS, orderBy: ['id'] });
  }

  return {
    async lines(reference) {
      const rows = await postedLines([`move.${referenceField}`, '=', reference]);
      if (rows.length === 0) return [];
      // A move that cancels another names it as its origin, and need not carry the reference.
      const moves = [...new Set(rows.map((row) => `account.move,${textAt(row, 'move', 'id')}`))];
      const lines = rows.map(lineOf);
      const own = new Set(lines.map(({ document }) => document));
      const followers = (await postedLines(['move.origin', 'in', moves])).map(lineOf);
      const all = [...lines, ...followers.filter(({ document }) => !own.has(document))];
      return withoutUndoneDocuments(all).filter(({ document }) => own.has(document));
    },
    query,
    create: async (entity, values) => ({ id: (await call(`${entity}.create`, [[values]], true))[0] ?? null }),
    async entities() {
      const models = await query({ entity: 'ir.model', select: ['model'], orderBy: ['model'] });
      return models.map((row) => textAt(row, 'model'));
    },
  };
}

function lineOf(row: JsonObject): Line {
  return {
    document: textAt(row, 'move', 'number'),
    account: textAt(row, 'account', 'code') || textAt(row, 'account', 'name'),
    ...sideByColumn(row, 'debit', 'credit'),
    currency: textAt(row, 'currency', 'code') || null,
    date: textAt(row, 'move', 'date'),
  };
}

function textAt(row: JsonObject, ...path: string[]): string {
  return textOf(valueAt(row, path) ?? '');
}

/** An error is `[type, [message, description]]`, or `[message, traceback]`. */
function reasonIn(error: Json): string {
  const texts = [...scalarsOf(error)].map(([text]) => text).filter((text) => typeof text === 'string');
  const words = texts.filter((text) => text !== '' && !/^Traceback|^\s+File "/m.test(text));
  return truncate(words.join(': '), 500);
}
