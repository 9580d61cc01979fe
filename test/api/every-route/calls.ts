/** Turns the routes of the OpenAPI document and their expectations into valid requests. */
import { built, openApiDocument } from '@deuteron/testing';
import { collectionsOf, otherRoutesOf } from './expectations.ts';

await built();
const document = openApiDocument();

export function resolve(schema) {
  return schema?.$ref ? document.components.schemas[schema.$ref.split('/').at(-1)] : schema;
}

/** Each has a `name` such as `PUT ports/{}`. */
export const ROUTES = Object.entries(document.paths).flatMap(([template, operations]) =>
  Object.entries(operations).map(([verb, operation]) => {
    const path = template.slice('/v2.0/'.length).replaceAll(/\{\w+\}/g, '{}');
    const request = operation.requestBody?.content['application/json'].schema;
    return {
      name: `${verb.toUpperCase()} ${path}`,
      method: verb.toUpperCase(),
      path,
      rule: operation['x-policy'],
      bodySchema: request?.oneOf?.[0] ?? request,
      queryNames: operation.parameters.filter((parameter) => parameter.in === 'query').map(({ name }) => name),
    };
  }),
);

export const RULES = document['x-policy-rules'];

/** A conflict is only found once policy has let the request in. */
export function isAdmitted(reply, shows) {
  if (reply.status < 300) return shows?.(reply) ?? true;
  return reply.status === 409;
}

const fill = (path, ids) => ids.reduce((filled, id) => filled.replace('{}', id), path);

/** One collection, and the one object of it that calls are aimed at. */
class Subject {
  #object;
  #parent;

  constructor(world, path, expectation, subjects) {
    Object.assign(this, { world, path, subjects, ...expectation });
  }

  async parentIds() {
    if (this.parent) this.#parent ??= await this.subjects.get(this.parent).make();
    return [this.parentId ?? this.#parent?.id].filter(Boolean);
  }

  async creation() {
    const { bodySchema } = ROUTES.find(({ name }) => name === `POST ${this.path}`);
    const [[singular, schema]] = Object.entries(bodySchema.properties);
    const project = resolve(schema).properties.project_id &&
      !this.path.includes('{}') && { project_id: this.world.admin.projectId };
    return { [singular]: { ...project, ...(await this.body?.()) } };
  }

  async make() {
    if (this.specimen) return this.specimen();
    const body = await this.creation();
    return Object.values(
      await (this.creator ?? this.world.admin).send('POST', fill(this.path, await this.parentIds()), { body }),
    )[0];
  }

  async object() {
    const exists = this.specimen || ROUTES.some(({ name }) => name === `POST ${this.path}`);
    return exists ? (this.#object ??= await this.make()) : undefined;
  }

  async ids() {
    return [...(await this.parentIds()), (await this.object())[this.key ?? 'id']];
  }

  forget() {
    this.#object = undefined;
  }

  async discard(object = this.#object) {
    if (object === this.#object) this.forget();
    if (!object) return;
    const path = fill(`${this.path}/{}`, [...(await this.parentIds()), object[this.key ?? 'id']]);
    await (this.creator ?? this.world.admin).request('DELETE', path);
  }
}

function tagCall(subject, { method, path }) {
  const { read, write } = subject.tags ?? subject;
  return {
    may: method === 'GET' ? read : write,
    async prepare() {
      const ids = await subject.ids();
      await subject.world.admin.send('PUT', fill(`${subject.path}/{}/tags/red`, ids));
      return {
        path: fill(path, [...ids, 'red']),
        body: ['POST', 'PUT'].includes(method) && path.endsWith('tags') ? { tags: ['red'] } : undefined,
      };
    },
  };
}

function collectionCall(subject, route, rest) {
  const { method, path, bodySchema } = route;
  const atObject = async (body) => ({ path: fill(path, await subject.ids()), body });
  const action = subject.actions?.[rest.slice('/{}/'.length)];
  if (rest.startsWith('/{}/tags')) return tagCall(subject, route);
  if (action)
    return {
      may: subject.write,
      prepare: async () => atObject(typeof action === 'function' ? await action(await subject.object()) : action),
    };
  return {
    'GET ': {
      may: subject.read,
      async prepare() {
        const key = subject.key ?? 'id';
        const wanted = (await subject.object())?.[key];
        const shows = ({ body }) => Object.values(body)[0].some((item) => wanted === undefined || item[key] === wanted);
        return { path: fill(path, await subject.parentIds()), shows };
      },
    },
    'POST ': {
      may: subject.write,
      async prepare() {
        await subject.discard();
        const done = ({ body }) => subject.discard(Object.values(body)[0]);
        return { path: fill(path, await subject.parentIds()), body: await subject.creation(), done };
      },
    },
    'GET /{}': { may: subject.show ?? subject.read, prepare: () => atObject() },
    'PUT /{}': {
      may: subject.write,
      async prepare() {
        const request = await atObject({ [bodySchema.required[0]]: subject.patch ?? {} });
        await subject.beforeUpdate?.();
        return request;
      },
    },
    'DELETE /{}': {
      may: subject.write,
      prepare: async () => ({ ...(await atObject()), done: () => subject.forget() }),
    },
  }[`${method} ${rest}`];
}

/**
 * Gives the call of a route, or nothing where it has no expectation. `prepare` resolves to a request that stays valid
 * until it has succeeded; `done` is then told the reply.
 */
export async function callsIn(world) {
  const subjects = new Map();
  for (const [path, expectation] of Object.entries(collectionsOf(world)))
    subjects.set(path, new Subject(world, path, expectation, subjects));
  const others = await otherRoutesOf(world);

  return (route) => {
    const other = others[route.name];
    if (other)
      return {
        may: other.may,
        prepare: async () => (await other.before?.(), { ...other, path: fill(route.path, other.ids ?? []) }),
      };
    const path = route.path.replace(/^policies/, 'qos/policies');
    const [subject] = [...subjects.values()]
      .filter((each) => `${path}/`.startsWith(`${each.path}/`))
      .sort((a, b) => b.path.length - a.path.length);
    return subject && collectionCall(subject, route, path.slice(subject.path.length));
  };
}
