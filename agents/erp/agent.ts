import type { JsonObject } from '../../shared/json.ts';
import { type Agent, defineAgent } from '../kit/agent.ts';
import { systemOf } from '../kit/system.ts';
import { type ErpInput, erpInput } from './input.ts';
import { openErp } from './open.ts';
import { postingOf } from './posting.ts';

export function createErpAgent(): Agent {
  return defineAgent<ErpInput>({
    name: 'erp',
    layer: { name: 'erp', input: erpInput },
    async perform(step) {
      const erp = openErp(step, systemOf(step));
      const { posting, query, create } = step.input;
      if (posting) return postingOf(await erp.lines(posting.reference));
      if (create) return tableOf([await erp.create(create.entity, create.values)]);
      return query && tableOf(await erp.query(query));
    },
  });
}

function tableOf(rows: JsonObject[]): JsonObject {
  return { rows, row: rows[0] ?? null, count: rows.length };
}
