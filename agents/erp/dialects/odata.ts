import type { Connection } from '../connection.ts';
import type { Erp } from '../erp.ts';
import { readLedger } from '../odata/ledger.ts';
import { ODataService } from '../odata/service.ts';
import { typedAccess } from '../odata/typed.ts';

/** Any OData service. Its `url` is the service's root, and its settings name the ledger's fields. */
export function plainOData(connection: Connection): Erp {
  const { base, settings } = connection;
  return {
    ...typedAccess(connection, (entity) => ({ root: base, entity })),
    lines: (reference) => readLedger(new ODataService(connection, base), settings, {}, reference),
  };
}
