import { isObject, type Json, type JsonObject, type Path, scalarsOf, textOf } from '../../shared/json.ts';
import type { ImpliedCheck, LayerManifest, StepTraits } from '../../shared/manifest.ts';
import { httpKeys } from '../drivers/http/settings.ts';
import { exportField } from '../drivers/user-code/export-reference.ts';
import { type Operation, PROTOCOLS } from '../drivers/wire/operation.ts';
import { apiInput, METHODS, operationIn } from './input.ts';

const SAFE_METHODS = new Set(['get', 'head', 'options']);

const STATUS_CHECK: ImpliedCheck = {
  path: ['status'],
  pattern: { $lt: 400 },
  meaning: 'the answer has an error status',
  liftedBy: 'fault',
  healthy: [200],
  grave: { pattern: { $lt: 500 }, meaning: 'the answer is a server error', healthy: [200, 400, 499] },
};

/** Under an error status, the status's own check covers it. */
const FAULT_CHECK: ImpliedCheck = {
  path: ['fault'],
  pattern: { $oneOf: [{ $exists: false }, null] },
  meaning: 'the answer is a SOAP fault',
  reason: ['fault', 'reason'],
  when: { status: { $lt: 400 } },
  alsoAt: [['body'], ['text'], ['xml', 'Envelope', 'Body', 'Fault']],
  healthy: [null],
};

/** Keys of a body or a query by which a request may turn out to be GraphQL or JSON-RPC. */
const RPC_KEYS = /^(?:query|method|extensions|variables|operationName|operations|id|documentId|doc_id|queryId|\$\{.*)$/;

export const apiManifest: LayerManifest<typeof apiInput> = {
  name: 'api',
  summary: 'Sends one HTTP request: REST, GraphQL, JSON-RPC or SOAP.',
  input: apiInput,
  example: '{ post: /api/orders, json: { sku: lamp } }',
  system: {
    keys: {
      ...httpKeys,
      app: exportField.optional().describe('An Express-style app to run in process: ./server.js#app'),
    },
    fits: (settings) => ('url' in settings || 'app' in settings) && !('erp' in settings || 'mcp' in settings),
    example: '{ url: "http://127.0.0.1:3000" }',
    probe: ({ auth }) => ({
      api: { get: '/' },
      expect: { status: { $lt: 500, ...(auth !== undefined && { $ne: 401 }) } },
    }),
  },
  traits: (input) => traitsOf(isObject(input) ? input : {}),
};

function traitsOf(input: JsonObject): StepTraits {
  const method = METHODS.find((key) => key in input);
  const operation = operationIn(input);
  const reads =
    operation?.protocol === 'graphql' && !operation.stored ? operation.reads : SAFE_METHODS.has(method ?? '');
  const path = method ? textOf(input[method] ?? '') : '';
  const words = method ? [method.toUpperCase(), path, operation?.name] : ['A request'];
  return {
    title: words.filter(Boolean).join(' '),
    effect: reads ? 'read' : 'write',
    resultKeys: [
      'status',
      'statusText',
      'headers',
      'body',
      'text',
      'durationMs',
      'url',
      'bytes',
      'rpcProtocol',
      'xml',
      'ndjson',
      'fault',
    ],
    lowerCased: ['headers'],
    implied: [STATUS_CHECK, FAULT_CHECK, ...protocolChecks(input, path, operation)],
    urlPaths: method ? [[method]] : [],
    files: filesIn(input),
  };
}

/** Where the input as written does not show the protocol, the agent names it once the request is made. */
function protocolChecks(input: JsonObject, path: string, known: Operation | undefined): ImpliedCheck[] {
  const mayHide = (fields: Json | undefined): boolean =>
    isObject(fields) ? Object.keys(fields).some((key) => RPC_KEYS.test(key)) : fields !== undefined;
  const { json, form, multipart, query, body } = input;
  const open = /^\$\{|\?|^$/.test(path) || body !== undefined || [json, form, multipart, query].some(mayHide);
  return Object.entries(PROTOCOLS)
    .filter(([protocol]) => (known ? protocol === known.protocol : open))
    .flatMap(([protocol, { key, errors, name, answer }]): ImpliedCheck[] => {
      const answered: NonNullable<ImpliedCheck['grave']> = {
        // A procedure may return null, but a query's `data` is null only beside errors.
        pattern: {
          $oneOf: [{ [answer]: protocol === 'graphql' ? { $ne: null } : { $exists: true } }, { [key]: { $ne: null } }],
        },
        meaning: `the answer holds no ${name} \`${answer}\``,
        healthy: [{ [answer]: {} }],
      };
      const checks: ImpliedCheck[] = [
        {
          path: ['body', key],
          pattern: { $oneOf: [{ $exists: false }, null, []] },
          meaning: `the answer holds ${errors}`,
          batched: true,
          ...(!known && { when: { rpcProtocol: protocol } }),
        },
        {
          ...answered,
          path: ['body'],
          grave: answered,
          when: { rpcProtocol: protocol, status: 200, body: { $type: 'object' } },
        },
      ];
      return known?.unanswered ? checks.slice(0, 1) : checks;
    });
}

function filesIn({ body, multipart }: JsonObject): Path[] {
  const partFiles = [...scalarsOf(multipart, ['multipart'])]
    .map(([, path]) => path)
    .filter((path) => path.length === (typeof path[2] === 'number' ? 4 : 3) && path.at(-1) === 'file');
  return isObject(body) && 'file' in body ? [['body', 'file']] : partFiles;
}
