/** Queries and writes for services that may send numbers as text, and so are read with their `$metadata`. */
import type { Connection } from '../connection.ts';
import type { Erp } from '../erp.ts';
import { ODataService } from './service.ts';

/** `locate` gives the root of the service that an entity is in, and its name there. */
export function typedAccess(
  connection: Connection,
  locate: (entity: string) => { root: string; entity: string },
): Omit<Erp, 'lines'> {
  const open = (path: string): { service: ODataService; entity: string } => {
    const { root, entity } = locate(path);
    return { service: new ODataService(connection, root, { csrf: true }), entity };
  };
  return {
    async query(query) {
      const { service, entity } = open(query.entity);
      return service.read({ ...query, entity }, await service.metadata());
    },
    async create(path, values) {
      const { service, entity } = open(path);
      return service.create(entity, values, await service.metadata());
    },
    entities: () => open('').service.entities(),
  };
}
