import type { Route } from '../route.js';
import { listParameters, SHOW_PARAMETERS } from './list-request.js';
import type { ReadOperations } from './read-operations.js';
import type { Resource } from './resource.js';
import { wrappedSchema } from './shape.js';
import type { WriteOperations } from './write-operations.js';

/** The routes of one resource: those that its handler has the methods for, at each of its paths. */
export function resourceRoutes(resource: Resource, reads: ReadOperations, writes: WriteOperations): Route[] {
  const { shape, handler } = resource;
  const { singular, plural, reads: only } = shape.definition;
  const view = shape.schemaOf('view');
  const one = wrappedSchema(singular, view);
  const many = wrappedSchema(plural, { type: 'array', items: view });
  const creation = shape.schemaOf('create');
  const serves = (verb: 'create' | 'update' | 'delete'): boolean =>
    handler[verb] !== undefined || handler.delegate !== undefined;

  const routes: (Route | false)[] = [
    only !== 'show' && {
      method: 'GET',
      path: '',
      rule: shape.rule('get'),
      status: 200,
      query: listParameters(shape),
      response: many,
      handle: (request) => reads.list(request),
    },
    only !== 'list' && {
      method: 'GET',
      path: '/:id',
      rule: shape.rule('get'),
      status: 200,
      query: SHOW_PARAMETERS,
      response: one,
      handle: (request) => reads.show(request),
    },
    serves('create') && {
      method: 'POST',
      path: '',
      rule: shape.rule('create'),
      status: 201,
      request: {
        oneOf: [wrappedSchema(singular, creation), wrappedSchema(plural, { type: 'array', items: creation })],
      },
      response: { oneOf: [one, many] },
      handle: (request) => writes.create(request),
    },
    serves('update') && {
      method: 'PUT',
      path: '/:id',
      rule: shape.rule('update'),
      status: 200,
      request: wrappedSchema(singular, shape.schemaOf('update')),
      response: one,
      handle: (request) => writes.update(request),
    },
    serves('delete') && {
      method: 'DELETE',
      path: '/:id',
      rule: shape.rule('delete'),
      status: 204,
      handle: (request) => writes.delete(request),
    },
    ...Object.entries(handler.actions ?? {}).map(([name, action]): Route => {
      const rule = action.rule ?? name;
      return {
        method: 'PUT',
        path: `/:id/${name}`,
        rule,
        extension: action.extension,
        status: 200,
        request: action.body.schema,
        response: action.response ?? (action.unwrapped ? view : one),
        handle: (request) => writes.act(request, rule, action),
      };
    }),
  ];
  return resource.paths.flatMap((base) =>
    routes.flatMap((route) => (route ? [{ ...route, path: base + route.path }] : [])),
  );
}
