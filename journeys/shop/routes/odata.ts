/** The ledger in the shape of S/4HANA's OData V2 service for journal entry items: `eq` filters, `$select`, paging. */
import { Hono } from 'hono';
import { basicAuth } from 'hono/basic-auth';
import { HTTPException } from 'hono/http-exception';
import { decimalOf } from '../catalog.ts';
import { CREDENTIALS } from '../credentials.ts';
import type { PostedLine } from '../ledger.ts';
import type { Services } from '../services.ts';

type Property = (line: PostedLine) => string | boolean;

const PAGE_SIZE = 100;
const PROPERTIES = new Map<string, Property>([
  ['CompanyCode', () => '1010'],
  ['FiscalYear', (line) => line.postedOn.slice(0, 4)],
  ['AccountingDocument', (line) => line.document],
  ['AccountingDocumentItem', (line) => String(line.item)],
  ['DocumentReferenceID', (line) => line.reference],
  ['GLAccount', (line) => line.account],
  ['DebitCreditCode', (line) => (line.side === 'debit' ? 'S' : 'H')],
  ['AmountInTransactionCurrency', (line) => decimalOf(line.side === 'debit' ? line.cents : -line.cents)],
  ['TransactionCurrency', (line) => line.currency],
  ['PostingDate', (line) => `/Date(${Date.parse(line.postedOn)})/`],
  ['IsReversed', () => false],
  ['IsReversal', () => false],
]);

/** `Name eq 'text'` or `Name eq true`, perhaps in brackets, then `and` or the end. */
const CONDITION = /\(*(\w+) eq (?:'((?:[^']|'')*)'|(true|false))\)*(?: and (?=.)|$)/gy;

function reject(value: string): never {
  const error = { code: '/IWBEP/CM_MGW_RT/020', message: { lang: 'en', value } };
  throw new HTTPException(400, { res: Response.json({ error }) });
}

function propertyNamed(name: string): Property {
  return PROPERTIES.get(name) ?? reject(`Property ${name} not found in type A_OperationalAcctgDocItemCubeType`);
}

function parseFilter(filter: string): (line: PostedLine) => boolean {
  const conditions = [...filter.matchAll(CONDITION)];
  if (conditions.map(([text]) => text).join('') !== filter) reject('$filter takes "eq" conditions joined by "and"');
  const tests = conditions.map(([, name = '', text, flag]) => ({
    property: propertyNamed(name),
    value: text?.replaceAll("''", "'") ?? flag === 'true',
  }));
  return (line) => tests.every(({ property, value }) => property(line) === value);
}

export function odataRoutes({ ledger }: Services): Hono {
  return new Hono()
    .use(basicAuth({ username: 'reader', password: CREDENTIALS.ERP_PASSWORD }))
    .get('/API_OPLACCTGDOCITEMCUBE_SRV/', (c) => c.json({ d: { EntitySets: ['A_OperationalAcctgDocItemCube'] } }))
    .get('/API_OPLACCTGDOCITEMCUBE_SRV/A_OperationalAcctgDocItemCube', (c) => {
      const { $filter = '', $select, $top = Infinity, $skiptoken = 0 } = c.req.query();
      const selected = $select?.split(',').map((name) => [name, propertyNamed(name)] as const) ?? [...PROPERTIES];
      const lines = ledger.lines().filter(parseFilter($filter)).slice(0, Number($top));
      const end = Number($skiptoken) + PAGE_SIZE;
      const results = lines
        .slice(Number($skiptoken), end)
        .map((line) => Object.fromEntries(selected.map(([name, property]) => [name, property(line)])));
      const next = new URL(c.req.url);
      next.searchParams.set('$skiptoken', String(end));
      return c.json({ d: { results, ...(end < lines.length && { __next: next.href }) } });
    });
}
