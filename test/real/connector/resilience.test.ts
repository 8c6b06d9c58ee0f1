import { expect, test } from 'vitest';
import { freePort } from '../../../agents/mobile/appium-server.ts';
import { FAULT_KINDS, isRace } from '../../../shared/fault-kinds.ts';
import { packageRoot } from '../../../shared/package.ts';
import { folderWith, throughline } from '../../support/cli.ts';
import { startChain } from './chain.ts';

// With WHOLE_MATRIX=1 it makes every trial but the races, and prints the matrix that docs/resilience.md shows.
const narrowing = process.env.WHOLE_MATRIX
  ? ['--fault', FAULT_KINDS.filter((kind) => !isRace(kind)).join()]
  : ['--call', 'connector', '--fault', '503-after,duplicate,429-before'];

test('an order is booked once, whatever happens on its way to the connector', { timeout: 900_000 }, async () => {
  const port = await freePort();
  const { config, env, connector } = await startChain({ route: () => `http://127.0.0.1:${port}/orders` });
  const journey = 'test/real/connector/order-to-books.journey.yaml';
  const flags = ['--config', config, '--env', 'proxied', '--input', 'admin=false', '--reporter', 'json,list'];
  const { stdout, stderr } = await throughline(
    ['resilience', journey, ...flags, '--data', folderWith(), ...narrowing],
    {
      cwd: packageRoot,
      env: { ...env, PROXY_PORT: String(port), CONNECTOR_URL: new URL(connector.url).origin },
    },
  );
  if (process.env.WHOLE_MATRIX) console.log(stderr);
  expect(
    JSON.parse(stdout).matrix.find(({ proxy }) => proxy === 'connector'),
    stderr,
  ).toMatchObject({
    step: 'purchase.pay',
    call: 'POST /orders',
    cells: {
      '503-after': { outcome: 'recovered' },
      duplicate: { outcome: 'recovered' },
      '429-before': { outcome: 'recovered' },
    },
  });
});
