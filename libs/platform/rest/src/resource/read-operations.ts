import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { Database, Session } from '@deuteron/platform/database';
import type { ApiOptions } from '../options.js';
import type { ApiRequest } from '../route.js';
import type { Item } from './definition.js';
import { parseListRequest, requestedFields, type ListRequest } from './list-request.js';
import { LongList, type Query } from './query.js';
import type { Resource, Scope } from './resource.js';

/** A long list is read and sent in pieces of this many, so that its size costs neither memory nor others' time. */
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
    const linksFor = (markers: readonly string[]): Item =>
      asked.limit === undefined ? {} : { [`${plural}_links`]: pageLinks(request, asked, markers) };
    try {
      const items = await this.#read(request, { ...asked, sort, atOnce: shape.key === 'id' ? CHUNK : undefined });
      if (asked.reverse) items.reverse();
      return { [plural]: this.#present(request, items), ...linksFor(items.map((item) => String(item[shape.key]))) };
    } catch (error) {
      if (!(error instanceof LongList)) throw error;
      const ids = asked.reverse ? error.ids.reverse() : error.ids;
      return this.#stream(request, this.#chunksOf(request, asked, ids), linksFor(ids));
    }
  }

  /** In the order of the keys, each piece can be found from the one before. */
  async #listInChunks(request: ApiRequest, { filters }: ListRequest): Promise<unknown> {
    const { key, definition } = this.resource.shape;
    const chunkAfter = (last: Item | undefined): Promise<Item[]> =>
      this.#read(request, {
        filters,
        sort: [{ name: key, descending: false }],
        limit: CHUNK,
        after: last && String(last[key]),
      });
    const first = await chunkAfter(undefined);
    if (first.length < CHUNK) return { [definition.plural]: this.#present(request, first) };

    async function* chunks(): AsyncGenerator<Item[]> {
      for (let chunk = first; chunk.length > 0;) {
        const next = chunk.length < CHUNK ? Promise.resolve([]) : chunkAfter(chunk.at(-1));
        // A client that goes away leaves nobody to hear of a failure.
        next.catch(() => undefined);
        // Lets the query out, so that MariaDB works on the next piece while this one is sent.
        await setImmediate();
        yield chunk;
        chunk = await next;
      }
    }
    return this.#stream(request, chunks());
  }

  /** Leaves out the objects that are gone, or no longer match, by the time of their piece. */
  async *#chunksOf(request: ApiRequest, { filters }: ListRequest, ids: readonly string[]): AsyncGenerator<Item[]> {
    for (let start = 0; start < ids.length; start += CHUNK) {
      const id = ids.slice(start, start + CHUNK);
      const items = await this.#read(request, { filters: { ...filters, id }, sort: [] });
      const byId = new Map(items.map((item) => [item.id, item]));
      yield id.map((each) => byId.get(each)).filter((item) => item !== undefined);
    }
  }

  #stream(request: ApiRequest, chunks: AsyncIterable<Item[]>, rest: Item = {}): Readable {
    const { plural } = this.resource.shape.definition;
    const present = (items: Item[]): Item[] => this.#present(request, items);
    const opening = `{"${plural}":[`;
    async function* pieces(): AsyncGenerator<string> {
      let separator = '';
      yield opening;
      for await (const chunk of chunks) {
        const json = JSON.stringify(present(chunk)).slice(1, -1);
        if (json === '') continue;
        yield separator + json;
        separator = ',';
      }
      yield JSON.stringify({ [plural]: [], ...rest }).slice(opening.length);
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
