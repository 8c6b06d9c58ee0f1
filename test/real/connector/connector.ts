/** Vendure ─ webhook ─▶ connector ─ JSON-RPC ─▶ Tryton. Each hop is a URL, so a proxy can stand in either. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { trytonClient } from '../tryton/tryton.ts';

/** What to add to `startVendure`'s options so that it sends its orders to `url`. */
export function webhookTo(url) {
  return { extensions: [new URL('webhook.mjs', import.meta.url).href], env: { ORDER_WEBHOOK: url } };
}

/** Amounts are in cents. */
function entryOf({ code, total, totalWithTax, orderPlacedAt }) {
  return {
    reference: code,
    date: orderPlacedAt.slice(0, 10),
    lines: [
      { account: '1200', debit: totalWithTax, credit: 0 },
      { account: '4000', debit: 0, credit: total },
      { account: '2200', debit: 0, credit: totalWithTax - total },
    ],
  };
}

const decimal = (cents) => ({ __class__: 'Decimal', decimal: (cents / 100).toFixed(2) });

async function post(call, { reference, date, lines }) {
  const find = async (model, ...domain) => (await call(`${model}.search`, domain, 0, 1, null))[0];
  const [year, month, day] = date.split('-').map(Number);
  const postedOn = { __class__: 'date', year, month, day };

  async function create() {
    const party = await find('party.party', ['code', '=', 'WEB']);
    const moveLines = await Promise.all(
      lines.map(async ({ account, debit, credit }) => ({
        account: await find('account.account', ['code', '=', account]),
        party: account === '1200' ? party : null,
        debit: decimal(debit),
        credit: decimal(credit),
      })),
    );
    const move = {
      journal: await find('account.journal', ['type', '=', 'revenue']),
      period: await find('account.period', ['start_date', '<=', postedOn], ['end_date', '>=', postedOn]),
      date: postedOn,
      description: reference,
      lines: [['create', moveLines]],
    };
    return (await call('account.move.create', [move]))[0];
  }

  // A webhook may come twice, or come again after a post that got halfway.
  const id = (await find('account.move', ['description', '=', reference])) ?? (await create());
  if (await find('account.move', ['id', '=', id], ['state', '=', 'draft'])) await call('account.move.post', [id]);
}

/**
 * Posts each order as one journal entry (`account.move`), with the order's code as its `description`. `fault` may
 * change an entry on its way.
 */
export async function startConnector({ tryton, fault = (entry) => entry }) {
  const call = await trytonClient(tryton);
  // One at a time, or two copies of a webhook would each find no entry.
  let queue: Promise<unknown> = Promise.resolve();
  const server = createServer((request, response) => {
    queue = queue
      .then(async () => post(call, fault(entryOf((await json(request)) as any))))
      .then(
        () => response.writeHead(204).end(),
        (error) => response.writeHead(502).end(error.message),
      );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/orders`,
    async close() {
      server.close().closeAllConnections();
      await queue;
    },
  };
}
