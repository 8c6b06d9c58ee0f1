import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../support/cli.ts';
import { freePort } from '../support/serve.ts';
import { startChain } from './chain.ts';

const TELEMETRY = new URL('../vendure/telemetry.mjs', import.meta.url).href;

const JOURNEY = join(import.meta.dirname, 'causes.journey.yaml');

/** The same journey, for a run whose wait for the posting is bound to run out. */
function impatient() {
  const text = readFileSync(JOURNEY, 'utf8')
    .replace('eventually: 30s', 'eventually: 3s')
    .replace('use: ', `use: ${import.meta.dirname}/`);
  return join(folderWith({ 'causes.journey.yaml': text }), 'causes.journey.yaml');
}

const withAmounts = (change) => (entry) => {
  const [, sales, tax] = entry.lines.map((line) => ({ ...line, credit: change(line.credit) }));
  return { ...entry, lines: [{ ...entry.lines[0], debit: sales.credit + tax.credit }, sales, tax] };
};

test('faults planted between Vendure and Tryton are named', { timeout: 600_000 }, async () => {
  const cardFault = join(folderWith(), 'fault');
  const otlpPort = await freePort();
  let entryFault;
  const chain = await startChain({
    fault: (entry) => entryFault(entry),
    extensions: [TELEMETRY, new URL('card-faults.mjs', import.meta.url).href],
    vendureEnv: {
      CARD_FAULT: cardFault,
      NODE_OPTIONS: `--import ${TELEMETRY}`,
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${otlpPort}`,
      OTEL_BSP_SCHEDULE_DELAY: '200',
      OTEL_BSP_MAX_QUEUE_SIZE: '20000',
    },
  });
  const runWith = ({ card = '', entry = (same) => same, journey = JOURNEY }: any, ...flags) => {
    writeFileSync(cardFault, card);
    entryFault = entry;
    return chain.run(journey, flags);
  };

  const crashed = await runWith({ card: 'crash' }, '--otlp-port', String(otlpPort));
  expect.soft(crashed.cause, crashed.summary).toMatchObject({
    kind: 'server-error',
    step: 'purchase.pay',
    behind: { service: 'vendure', span: 'PaymentService.createPayment' },
  });

  const declined = await runWith({ card: 'decline' });
  expect.soft(declined.cause, declined.summary).toMatchObject({ kind: 'rejected', step: 'purchase.pay' });

  const scaled = await runWith({ entry: withAmounts((cents) => cents * 100) });
  expect
    .soft(scaled.cause, scaled.summary)
    .toMatchObject({ kind: 'value-mismatch', pattern: 'scale', step: 'posting' });

  const short = await runWith({ entry: withAmounts((cents) => (cents > 100_000 ? cents - 1 : cents)) });
  expect
    .soft(short.cause, short.summary)
    .toMatchObject({ kind: 'value-mismatch', pattern: 'rounding', step: 'posting' });

  // Tryton will not post an entry that lacks its tax line, so the order never reaches the books.
  const untaxed = await runWith({
    entry: (entry) => ({ ...entry, lines: entry.lines.slice(0, 2) }),
    journey: impatient(),
  });
  expect.soft(untaxed.cause, untaxed.summary).toMatchObject({ kind: 'missing-effect', step: 'posting' });
});
