/** What the `describe` tool tells of each built-in layer. It is here because the hub imports no agent. */
import type { LayerGuide } from '../hub/mcp/tool.ts';
import { siteOf } from '../shared/system.ts';

export const guides: Record<string, LayerGuide> = {
  api: {
    usage:
      '{ get|post|put|patch|delete: PATH, query, headers, json, form, graphql, variables } → status, headers, body, text. ' +
      'Fails on a status from 400 unless expected.',
    async offers(system) {
      const operations = await (await import('../agents/kit/http/openapi.ts')).listOperations(siteOf(system));
      return operations.map(({ method, path, summary = '' }) => `${method} ${path} ${summary}`.trim());
    },
  },
  web: {
    usage:
      '[{ goto: PATH }, { click: TARGET }, { fill: { label, value } }, { select: { label, value } }, { check: TARGET }, ' +
      '{ press: KEY }, { see: TEXT }, { notSee: TEXT }, { read: { testId, as: NAME } }] → url, title, calls, NAME. ' +
      'A target is text, { role, name }, { label }, { testId } or { css }. The page stays open for the next step.',
  },
  mobile: { usage: 'As web, on a phone, with tap for click.' },
  data: {
    usage: '{ sql: "select … where id = :id", params: { id } }, or execute to write → rows, row, count.',
    async offers(system) {
      const tables = await (await import('../agents/data/describe.ts')).describeDatabase(system);
      return tables.map(
        ({ name, columns }) => `${name}(${columns.map((column) => `${column.name} ${column.type}`).join(', ')})`,
      );
    },
  },
  erp: {
    usage:
      '{ posting: { reference } } → count, lines, debit, credit, balanced, date. ' +
      '{ query: { entity, filter, select } } → rows, row, count.',
    offers: async (system) => (await (await import('../agents/erp/describe.ts')).describeErp(system)).entities,
  },
  mcp: {
    usage: '{ tool, arguments } on an MCP server under test, or { list: true } for its tools → isError, text, body.',
  },
  task: {
    usage:
      '{ goal, returns: JSON SCHEMA } → the answer of a client that took the step with register_agent and claim_step.',
  },
};
