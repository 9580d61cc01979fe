import type { Api } from './api.js';
import type { Route } from './route.js';
import { isRecord, type JsonSchema } from './types/index.js';

const STRING = { type: 'string' };

const FAILURE: JsonSchema = {
  title: 'NeutronError',
  type: 'object',
  required: ['NeutronError'],
  properties: {
    NeutronError: {
      type: 'object',
      required: ['type', 'message', 'detail'],
      properties: { type: STRING, message: STRING, detail: STRING },
    },
  },
};

function json(schema: JsonSchema): object {
  return { content: { 'application/json': { schema } } };
}

function operationOf({ path, rule, status, request, response, query = {} }: Route): object {
  const inPath = path.match(/(?<=:)\w+/g) ?? [];
  return {
    tags: [path.split('/:', 1)[0] || 'resources'],
    ...(rule !== null && { 'x-policy': rule }),
    parameters: [
      ...inPath.map((name) => ({ name, in: 'path', required: true, schema: STRING })),
      ...Object.entries(query).map(([name, schema]) => ({ name, in: 'query', schema })),
    ],
    ...(request && { requestBody: json(request) }),
    responses: {
      [status]: { description: 'Success.', ...(response && json(response)) },
      default: { description: 'A refusal. Clients branch on its status and type.', ...json(FAILURE) },
    },
  };
}

/** Replaces each schema that has a title with a reference to its one copy in `named`. */
function hoist(value: unknown, named: Record<string, unknown>): unknown {
  if (Array.isArray(value)) return value.map((item) => hoist(item, named));
  if (!isRecord(value)) return value;
  const copy = Object.fromEntries(Object.entries(value).map(([key, member]) => [key, hoist(member, named)]));
  if (typeof copy.title !== 'string') return copy;
  named[copy.title] = copy;
  return { $ref: `#/components/schemas/${copy.title}` };
}

/** The OpenAPI 3.0 document of all that is served. */
export function describeApi({ routes, ruleNames }: Api): object {
  const byPath = Map.groupBy(routes, ({ path }) => `/v2.0/${path.replaceAll(/:(\w+)/g, '{$1}')}`);
  const schemas: Record<string, unknown> = {};
  const paths = [...byPath].map(([path, its]) => [
    path,
    Object.fromEntries(its.map((route) => [route.method.toLowerCase(), hoist(operationOf(route), schemas)])),
  ]);
  return {
    openapi: '3.0.3',
    info: {
      title: 'Networking API',
      version: '2.0',
      description: 'Every path also takes a .json suffix, and dashes and underscores in it are interchangeable.',
    },
    'x-policy-rules': ruleNames,
    security: [{ keystone: [] }],
    paths: Object.fromEntries(paths) as unknown,
    components: { schemas, securitySchemes: { keystone: { type: 'apiKey', in: 'header', name: 'X-Auth-Token' } } },
  };
}
