import { join } from 'node:path';
import { installed, installPackages, SHARED_SQLITE } from '../support/install.ts';
import { freePort, serve } from '../support/serve.ts';

const SERVICE = 'API_OPLACCTGDOCITEMCUBE_SRV';
const LOGIN = { user: 'reader', password: 'reader-of-the-books-7' };

/**
 * Starts SAP's CAP server with an empty ledger in memory, behind basic auth. `v2` and `v4` are the service's roots.
 * `post` adds items; each needs its `AccountingDocument` and `AccountingDocumentItem`.
 */
export async function startCap() {
  const app = await installed('cap', join(import.meta.dirname, 'app'), installPackages);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const settings = {
    requires: {
      db: { kind: 'sqlite', credentials: { url: ':memory:' } },
      auth: { kind: 'basic', users: { '*': false, [LOGIN.user]: { password: LOGIN.password } } },
    },
    cov2ap: { path: 'sap/opu/odata/sap', target: url },
  };
  const close = await serve([process.execPath, 'server.cjs'], {
    url,
    cwd: app,
    env: { ...SHARED_SQLITE, PORT: String(port), CDS_CONFIG: JSON.stringify(settings) },
  });

  const v4 = `${url}/odata/v4/${SERVICE}`;
  const authorization = `Basic ${btoa(`${LOGIN.user}:${LOGIN.password}`)}`;
  async function post(items) {
    for (const item of items) {
      const response = await fetch(`${v4}/A_OperationalAcctgDocItemCube`, {
        method: 'POST',
        headers: { authorization, 'content-type': 'application/json;IEEE754Compatible=true' },
        body: JSON.stringify({ CompanyCode: '1010', FiscalYear: '2026', ...item }),
      });
      if (!response.ok) throw new Error(`CAP refused an item: ${await response.text()}`);
    }
  }
  return { url, v2: `${url}/sap/opu/odata/sap/${SERVICE}`, v4, ...LOGIN, authorization, post, close };
}
