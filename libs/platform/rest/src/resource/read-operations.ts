import { Readable } from 'node:stream';
import type { Database, Session } from '@deuteron/platform/database';
import type { ApiOptions } from '../options.js';
import type { ApiRequest } from '../route.js';
import type { Item } from './definition.js';
import { parseListRequest, requestedFields, type ListRequest } from './list-request.js';
import type { Query } from './query.js';
import type { Resource, Scope } from './resource.js';

/** An unpaged list is read and sent in pieces of this many, so that its size costs neither memory nor others' time. */
const CHUNK = 500;

function pageLinks(request: ApiRequest, { limit, reverse }: ListRequest, markers: readonly string[]): Item[] {
  const link = (rel: string, marker: string | undefined): Item => {
    const query = new URLSearchParams(request.query);
    for (const name of ['marker', 'page_reverse']) query.delete(name);
    if (marker !== undefined) query.set('marker', marker);
    if (rel === 'previous') query.set('page_reverse', 'True');
    return { rel, href: `${request.origin}${request.path}?${query.toString()}` };
  };
  const full = markers.length === limit;
  return [
    ...(full || reverse ? [link('next', markers.at(-1))] : []),
    ...(full || !reverse ? [link('previous', markers[0])] : []),
  ];
}

export class ReadOperations {
  constructor(
    private readonly resource: Resource,
    private readonly db: Database,
    private readonly options: ApiOptions,
  ) {}

  async show(request: ApiRequest): Promise<unknown> {
    const { resource } = this;
    const { caller } = request;
    const fields = requestedFields(request.query);
    const item = await this.db.snapshot(async (session) => {
      const scope = await this.#scope(session, request);
      return resource.load(session, caller, request.param('id'), scope, resource.fieldsToRead(caller, fields));
    });
    resource.authorize(caller, [resource.shape.rule('get')], item);
    return { [resource.shape.definition.singular]: resource.presenter(caller, fields)(item) };
  }

  async list(request: ApiRequest): Promise<unknown> {
    const { shape } = this.resource;
    const { plural } = shape.definition;
    const asked = parseListRequest(shape, request.query, this.options);
    await this.resource.handler.beforeList?.(request.caller, asked.filters);
    if (asked.limit === undefined && asked.sort.length === 0 && shape.attributes.has(shape.key)) {
      return this.#listInChunks(request, asked);
    }
    const total = asked.limit === undefined || asked.sort.some(({ name }) => name === shape.key);
    const order = total ? asked.sort : [...asked.sort, { name: shape.key, descending: false }];
    const sort = order.map(({ name, descending }) => ({ name, descending: descending !== asked.reverse }));
    const items = await this.#read(request, { ...asked, sort });
    if (asked.reverse) items.reverse();
    const markers = items.map((item) => String(item[shape.key]));
    return {
      [plural]: this.#present(request, items),
      ...(asked.limit !== undefined && { [`${plural}_links`]: pageLinks(request, asked, markers) }),
    };
  }

  async #listInChunks(request: ApiRequest, { filters }: ListRequest): Promise<unknown> {
    const { key, definition } = this.resource.shape;
    const chunkAfter = (last: Item | undefined): Promise<Item[]> =>
      this.#read(request, {
        filters,
        sort: [{ name: key, descending: false }],
        limit: CHUNK,
        after: last && String(last[key]),
      });
    const present = (items: Item[]): Item[] => this.#present(request, items);
    const first = await chunkAfter(undefined);
    if (first.length < CHUNK) return { [definition.plural]: present(first) };

    async function* pieces(): AsyncGenerator<string> {
      let separator = '';
      yield `{"${definition.plural}":[`;
      for (let chunk = first; chunk.length > 0; chunk = chunk.length < CHUNK ? [] : await chunkAfter(chunk.at(-1))) {
        const json = JSON.stringify(present(chunk)).slice(1, -1);
        if (json === '') continue;
        yield separator + json;
        separator = ',';
      }
      yield ']}';
    }
    return Readable.from(pieces(), { objectMode: false });
  }

  #read(request: ApiRequest, query: Omit<Query, 'viewer'>): Promise<Item[]> {
    const { caller } = request;
    const fields = this.resource.fieldsToRead(caller, requestedFields(request.query));
    return this.db.snapshot(async (session) =>
      this.resource.read(session, { ...query, viewer: caller, fields }, await this.#scope(session, request)),
    );
  }

  #present({ caller, query }: ApiRequest, items: readonly Item[]): Item[] {
    const allowed = caller.authority.decide(this.resource.shape.rule('get'));
    if (allowed === false) return [];
    return (allowed === true ? items : items.filter(allowed)).map(
      this.resource.presenter(caller, requestedFields(query)),
    );
  }

  #scope(session: Session, request: ApiRequest): Promise<Scope> {
    return this.resource.scopeOf(request, (parent, id) => parent.load(session, request.caller, id));
  }
}
