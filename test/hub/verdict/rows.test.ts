/** Causes that lie in which rows a step changed, on runs that went through the real hub. */
import { describe, expect, test } from 'vitest';
import { create, db, HEALTHY, html, journey, once, remark, store, stored } from '../../support/order-desk.ts';
import { json } from '../../support/server.ts';

/** The verdict of a faulty run with no history, and that of another after two passing runs. */
async function both(steps, faulty, healthy = {}) {
  const run = await journey(steps);
  const alone = await run({ ...healthy, ...faulty });
  for (const _ of [1, 2]) expect((await run(healthy)).outcome).toBe('passed');
  return [alone, await run({ ...healthy, ...faulty })];
}

const list = (expected) => ({ id: 'list', api: { get: '/api/list?ref=${run.ref}' }, expect: { body: expected } });

test('a bulk write that passes over one of its rows', async () => {
  const bulk = {
    id: 'bulk',
    api: { post: '/api/bulk', json: { ids: ['${create.body.id}', '${other.body.id}'], qty: 5 } },
  };
  const updating = (from) => ({
    '/api/bulk': ({ text }) => {
      for (const id of JSON.parse(text).ids.slice(from)) db.prepare('update orders set qty = 5 where id = ?').run(id);
      return json({});
    },
  });
  const steps = [create(), { ...create(), id: 'other' }, bulk, list({ orders: [{ qty: 5 }, { qty: 5 }] })];
  for (const found of await both(steps, updating(1), updating(0))) {
    expect(found).toMatchObject({ step: 'bulk', location: { table: 'orders', column: 'qty' } });
    expect(found.summary).toMatch(/with id = \d+/);
  }
});

test('a time that was never set', async () => {
  const close = { id: 'close', api: { post: '/api/close', json: { id: '${create.body.id}' } } };
  const closing = (closed) => ({
    '/api/close': ({ text }) =>
      json(db.prepare(`update orders set qty = 0, closed = ${closed} where id = :id`).run(JSON.parse(text))),
  });
  const count = stored('select count(closed) as n, sum(qty) as qty from orders where ref = :ref', { row: { n: 1 } });
  for (const found of await both([create(), close, remark, count], closing('null'), closing("datetime('now')"))) {
    expect(found).toMatchObject({ step: 'close', location: { table: 'orders', column: 'closed' } });
    expect(found.summary).not.toContain('no rows in orders');
  }
});

test("a delete that takes another's row with it", async () => {
  const coupons = () =>
    json({
      coupons: ['TEN', 'WELCOME-BACK'].map((code) => ({
        code,
        live: !!db.prepare('select 1 from coupons where code = ?').get(code),
      })),
    });
  const check = {
    id: 'list',
    api: { get: '/api/coupons' },
    expect: { body: { coupons: { $contains: { code: 'WELCOME-BACK', live: true } } } },
  };
  db.exec("insert into coupons values ('WELCOME-BACK', 0)");
  const found = await once([create(), remark, check], {
    '/api/coupons': coupons,
    '/api/remarks': (seen) => (db.exec("delete from coupons where code <> 'TEN'"), HEALTHY['/api/remarks'](seen)),
  });
  expect(found).toMatchObject({ step: 'remark', summary: expect.stringContaining('code = "WELCOME-BACK"') });
});

test('a row of the run that a later step deletes', async () => {
  const tags = ({ url }) =>
    json({
      order_tags: [
        { name: 'other' },
        ...db.prepare('select tag as name from order_tags where order_id = ?').all(url.split('=')[1]),
      ],
    });
  const check = {
    id: 'list',
    api: { get: '/api/tags?id=${create.body.id}' },
    expect: { body: { order_tags: { $contains: { name: 'urgent' } } } },
  };
  const wipe = { '/api/remarks': (seen) => (db.exec('delete from order_tags'), HEALTHY['/api/remarks'](seen)) };
  for (const found of await both([create({ tag: 'urgent' }), remark, check], wipe, { '/api/tags': tags }))
    expect(found).toMatchObject({ step: 'remark', location: { table: 'order_tags' } });
});

test('a total that a cache gives, though the write was stored', async () => {
  const total = (id, expected?) => ({ id, api: { get: '/api/total' }, expect: expected });
  const steps = [
    total('before'),
    create(),
    stored('select id from orders where ref = :ref', { count: 1 }),
    total('after', { body: { total_count: '${before.body.total_count + 1}' } }),
  ];
  const fresh = { '/api/total': () => json(db.prepare('select count(*) + 500 as total_count from orders').get()) };
  const cached = { '/api/total': [200, { 'content-type': 'application/json', age: '42' }, '{"total_count":499}'] };
  const [alone, compared] = await both(steps, cached, fresh);
  for (const found of [alone, compared])
    expect(found).toMatchObject({ step: 'after', pattern: 'stale', summary: expect.stringContaining('from a cache') });
  expect(compared.summary).toContain('stored its rows as in passing runs');
});

test("a form's button, and a word in an address, are not values that were lost", async () => {
  const page = html(
    '<form method="post" action="/api/save?note=x"><input name="ref" id="r"><input type="submit" name="note" value="Save"></form>',
  );
  const steps = [
    { id: 'send', web: [{ goto: '/plain' }, { fill: { id: 'r', value: '${run.ref}' } }, { click: 'Save' }] },
    { id: 'look', api: { get: '/api/state' }, expect: { body: { open: true } } },
  ];
  const found = await once(steps, {
    '/plain': page,
    '/api/save': ({ text }) => (store({ ref: new URLSearchParams(text).get('ref') }), html('Danke')),
    '/api/state': json({ open: false }),
  });
  expect(found).toMatchObject({ step: 'look', confidence: 'unknown' });
});

test('a GraphQL call is named with its fields', async () => {
  const graphql =
    'mutation Go($note: String = "a { b") { made: placeOrder(note: $note, at: { x: 1 }) { id } ...More } fragment More on Mutation { other }';
  const found = await once(
    [
      { id: 'create', api: { post: '/graphql', graphql, variables: { ref: '${run.ref}', note: 'Ring twice' } } },
      list({ orders: [{ note: 'Ring twice' }] }),
    ],
    { '/graphql': ({ text }) => (store({ ref: JSON.parse(text).variables.ref }), json({ data: { made: { id: 1 } } })) },
  );
  expect(found.location?.call).toBe('POST /graphql Go (placeOrder)');
});

describe('with no history, and a check that shares no value with the fault', () => {
  const badge = { id: 'look', api: { get: '/api/badge' }, expect: { body: { label: 'All done' } } };
  const routes = { '/api/badge': json({ label: 'Pending' }) };

  test('a field that a write was sent and left as it was', async () => {
    const edit = {
      id: 'edit',
      api: { post: '/api/edit', json: { id: '${create.body.id}', qty: 5, note: 'Ring twice' } },
    };
    const ignoring = ({ text }) =>
      json(db.prepare("update orders set note = 'Ring twice' where id = ?").run(JSON.parse(text).id));
    expect(await once([create(), edit, badge], { ...routes, '/api/edit': ignoring })).toMatchObject({
      step: 'edit',
      summary: expect.stringContaining('left orders.qty at 1, though it was sent qty = 5'),
    });
  });

  test('a list of keys of which one is passed over', async () => {
    const bulk = { id: 'bulk', api: { post: '/api/bulk', json: { ids: ['${create.body.id}', '${other.body.id}'] } } };
    const first = ({ text }) => json(db.prepare('update orders set fee = 0 where id = ?').run(JSON.parse(text).ids[0]));
    expect(
      await once([create(), { ...create(), id: 'other' }, bulk, badge], { ...routes, '/api/bulk': first }),
    ).toMatchObject({
      step: 'bulk',
      summary: expect.stringContaining('was sent 2 ids, but updated only 1 row of orders'),
    });
  });
});

test('a total that is worked out when it is read goes back to the column behind it', async () => {
  const coupon = { id: 'coupon', api: { post: '/api/coupon', json: { id: '${create.body.id}' } } };
  const due = { id: 'due', api: { get: '/api/due?id=${create.body.id}' }, expect: { body: { due: 2281 } } };
  const found = await once([create(), coupon, remark, due], {
    '/api/coupon': ({ text }) =>
      json(db.prepare('update orders set goods = 1970, total = null where id = :id').run(JSON.parse(text))),
    '/api/due': ({ url }) =>
      json(db.prepare('select goods + fee as due from orders where id = ?').get(url.split('=')[1])),
  });
  expect(found).toMatchObject({ step: 'coupon', location: { table: 'orders', column: 'goods' } });
  expect(found.summary).toContain('where 1791 is expected');
});

test('a sum that is short by a row which was filed under something else', async () => {
  const sum = stored('select coalesce(sum(total), 0) as total from orders where ref = :ref and qty = 1', {
    row: { total: 4470 },
  });
  const found = await once([create(), remark, sum], {
    '/api/orders': ({ text }) => store({ ...JSON.parse(text), qty: 2 }),
  });
  expect(found).toMatchObject({ step: 'create', location: { table: 'orders', column: 'qty' } });
});

test('a row with the right value that hangs on another record', async () => {
  const remarks = ({ url }) =>
    json({ remarks: db.prepare('select body from remarks where order_id = ?').all(url.split('=')[1]) });
  const check = {
    id: 'list',
    api: { get: '/api/said?id=${create.body.id}' },
    expect: { body: { remarks: [{ body: 'Please hurry' }] } },
  };
  const filing = (shift) => ({
    '/api/said': remarks,
    '/api/orders': ({ text }) => {
      const answer = store(JSON.parse(text));
      db.exec(`insert into remarks (order_id, body) select max(id) + ${shift}, 'Please hurry' from orders`);
      return answer;
    },
  });
  for (const found of await both([create({ said: 'Please hurry' }), check], filing(-5000), filing(0)))
    expect(found).toMatchObject({ step: 'create', location: { table: 'remarks', column: 'order_id' } });
});

test('a write that changes another row in place of its own', async () => {
  db.exec("insert into coupons values ('FIVE', 7), ('NINE', 7)");
  const uses = (id, expected?) => ({
    id,
    data: { sql: "select uses from coupons where code = 'FIVE'" },
    expect: expected,
  });
  const steps = [
    uses('before'),
    { id: 'redeem', api: { post: '/api/redeem' } },
    uses('after', { row: { uses: '${before.row.uses + 1}' } }),
  ];
  const redeeming = (code) => ({
    '/api/redeem': () => json(db.prepare('update coupons set uses = uses + 1 where code = ?').run(code)),
  });
  const [, compared] = await both(steps, redeeming('NINE'), redeeming('FIVE'));
  expect(compared.summary).toContain('changed coupons.uses in another row, the one with code = "NINE"');
});

test('a value that nobody asked a later write to clear is a suspicion, and no more', async () => {
  const clear = (seen) => (
    db.exec('update orders set note = null where id = (select max(id) from orders)'),
    HEALTHY['/api/remarks'](seen)
  );
  const badge = { id: 'look', api: { get: '/api/badge' }, expect: { body: { label: 'All done' } } };
  const found = await once([create({ note: 'Ring twice' }), remark, badge], {
    '/api/remarks': clear,
    '/api/badge': json({ label: 'Pending' }),
  });
  expect(found).toMatchObject({ step: 'remark', confidence: 'unknown', location: { table: 'orders', column: 'note' } });
});

test('two long texts are shown from where they differ', async () => {
  const note = `${'Leave it with the neighbour. '.repeat(4)}Ring twice`;
  const found = await once([create({ note }), list({ orders: [{ note }] })], {
    '/api/orders': ({ text }) => store(JSON.parse(text.replace('twice', 'never'))),
  });
  expect(found.message).toMatch(/as "….*Ring never", though it was sent note = "….*Ring twice"/);
});

test('data that has drifted since the passing runs is not why a later write did nothing', async () => {
  const pay = { id: 'pay', api: { post: '/api/pay', json: { ref: '${run.ref}' } } };
  const paid = {
    id: 'look',
    api: { get: '/api/paid?ref=${run.ref}' },
    expect: { body: { paid: [{ state: 'done' }] } },
  };
  const routes = (note, pays) => ({
    '/api/orders': ({ text }) => store({ ...JSON.parse(text), note }),
    '/api/pay': ({ text }) =>
      json(pays && db.prepare("insert into payments (ref, state) values (:ref, 'done')").run(JSON.parse(text))),
    '/api/paid': ({ url }) =>
      json({ paid: db.prepare('select state from payments where ref = ?').all(url.split('=')[1]) }),
  });
  const faulty = routes('See https://example.test/new', false);
  for (const found of await both([create(), pay, paid], faulty, routes('', true)))
    expect(found).toMatchObject({ step: 'pay', kind: 'missing-effect' });
});

test("an earlier run's record on a page is not this run's, garbled", async () => {
  const look = { id: 'look', web: [{ goto: '/posts' }, { see: 'Quarterly results for the north ${run.ref}' }] };
  const found = await once([look], { '/posts': html('<p>Quarterly results for the north TAB3DEF4HIJ5LMN6</p>') });
  expect(found.kind).toBe('element-missing');
});

test('ids and counters that were the same only because the database was seeded afresh may move', async () => {
  const routes = (id) => ({
    '/api/orders': () => {
      db.exec(`insert into orders (id, ref, qty) values (${id}, 'SO-${id}', 1);
        insert into remarks (id, order_id, body) values (${id + 7}, ${id}, 'SO-${id}');
        update coupons set uses = uses + 1 where code = 'TEN'`);
      return json({ id, number: `SO-${id}` }, 201);
    },
  });
  const run = await journey([create()]);
  for (const _ of [1, 2, 3]) {
    await run(routes(70_001));
    db.exec(
      "delete from orders where id > 70000; delete from remarks where id > 70000; update coupons set uses = uses - 1 where code = 'TEN'",
    );
  }
  db.exec("update coupons set uses = uses + 5 where code = 'TEN'");
  expect((await run(routes(70_002))).findings.filter(({ kind }) => kind === 'unexpected-effect')).toEqual([]);
});

test('a row that comes some reads later than it did in passing runs is not missing', async () => {
  const peek = (id) => ({ id, api: { get: `/api/${id}` } });
  const total = stored('select total from orders where ref = :ref', { row: { total: 2480 } });
  const run = await journey([create(), peek('one'), peek('two'), peek('three'), total]);
  const post = () => db.exec("insert into payments (ref, state) values ('batch', 'posted')");
  const reads = { '/api/one': json({}), '/api/two': json({}), '/api/three': json({}) };
  for (const _ of [1, 2]) await run({ ...reads, '/api/orders': ({ text }) => (post(), store(JSON.parse(text))) });
  const found = await run({
    ...reads,
    '/api/orders': ({ text }) => store(JSON.parse(text), (goods) => goods),
    '/api/three': () => (post(), json({})),
  });
  expect(found).toMatchObject({ step: 'create', location: { table: 'orders', column: 'total' } });
  expect(found.summary).not.toContain('payments');
});

describe('a page step with two writes', () => {
  const twoButtons = html(`<button onclick="post('/api/orders')">Order</button>
    <button onclick="post('/api/pay').then(() => (out.textContent = 'Paid €49.90'))">Pay</button><p id="out"></p>
    <script>const post = (url) => fetch(url, { method: 'POST', body: '{}' })</script>`);
  const paying = (cents) => ({
    '/form': twoButtons,
    '/api/pay': () => json(db.prepare('insert into payments (cents) values (?)').run(cents), 201),
  });
  const pay = {
    id: 'send',
    web: [
      { goto: '/form' },
      { click: 'Order' },
      { click: 'Pay' },
      { see: 'Paid', timeout: '10s' },
      { read: { css: '#out', as: 'said' } },
    ],
    wrote: { payments: { inserted: 1 } },
  };

  test('lacks its rows because of the write that failed, not the one that left others', async () => {
    const run = await journey([pay]);
    const faulty = { ...paying(4990), '/api/pay': json({}, 500) };
    const alone = await run(faulty);
    await run(paying(4990));
    for (const found of [alone, await run(faulty)])
      expect(found).toMatchObject({ kind: 'server-error', location: { call: 'POST /api/pay' } });
  });

  test('places a value of its footprint in the table, not in the browser', async () => {
    const values = ['${send.said.substring(5)}', "${minor(send.wrote.payments.inserted[0].cents, 'EUR')}"];
    const found = await once([pay], paying(499000), { agree: { total: { as: 'money', values } } });
    expect(found.summary).toContain('€49.90 in the browser (step send), but 4990.00 EUR in payments (step send)');
    expect(found.boundary).toEqual({ from: 'web', to: 'data' });
  });
});
