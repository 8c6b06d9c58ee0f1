import { runJourneys, startForTest } from '../../support/journeys.ts';
import { startTryton } from '../tryton/tryton.ts';
import { startVendure } from '../vendure/vendure.ts';
import { startConnector, webhookTo } from './connector.ts';

const FOLDER = 'test/real/connector';

/**
 * Starts Vendure, the connector and Tryton, for the length of the test. `run` runs a journey over them.
 *
 * `fault` changes an entry inside the connector, and `extensions` run inside Vendure, with `vendureEnv`. `route` is
 * given the connector's URL and returns where Vendure is to send its orders, so that a proxy can stand between them.
 */
export async function startChain({ fault, extensions = [], vendureEnv = {}, route = (url) => url }: any = {}) {
  const tryton = await startForTest(startTryton);
  const connector = await startForTest(startConnector, { tryton, fault });
  const webhook = webhookTo(await route(connector.url));
  const vendure = await startForTest(startVendure, {
    extensions: [...webhook.extensions, ...extensions],
    env: { ...webhook.env, ...vendureEnv },
  });
  const env = { ...vendure.env, ...tryton.env };
  const config = `${FOLDER}/throughline.config.yaml`;
  const run = async (journey = `${FOLDER}/order-to-books.journey.yaml`, flags: string[] = []) =>
    (await runJourneys(journey, { config, env, flags }))[0];
  return { tryton, connector, vendure, env, config, run };
}
