import { Readable } from 'node:stream';
import { ConsistentReads, type Database, type Session } from '@deuteron/platform/database';
import type { Caller, Viewer } from '../caller.js';
import type { ApiOptions } from '../options.js';
import type { ApiRequest } from '../route.js';
import { isStorable } from '../types/index.js';
import type { Item } from './definition.js';
import { listAccess } from './list-access.js';
import { ListReader } from './list-reader.js';
import { parseListRequest, requestedFields, type ListRequest } from './list-request.js';
import type { Query } from './query.js';
import { ReadBatcher } from './read-batcher.js';
import type { Resource, Scope } from './resource.js';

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
  readonly #reads: ConsistentReads;
  readonly #batcher: ReadBatcher;

  constructor(
    private readonly resource: Resource,
    private readonly db: Database,
    private readonly options: ApiOptions,
  ) {
    const { shape, parent } = resource;
    const selective = [
      ...(shape.key === 'id' && shape.attributes.has('id') ? ['id'] : []),
      ...(shape.definition.lookedUpBy ?? []),
    ];
    const lookups = new ConsistentReads(db);
    this.#reads = new ConsistentReads(db);
    // A child is reached through its parent, which each request must load for itself.
    this.#batcher = new ReadBatcher(parent ? [] : selective, (query) =>
      lookups.run((session) => resource.read(session, query)),
    );
  }

  async show(request: ApiRequest): Promise<unknown> {
    const { resource } = this;
    const { caller } = request;
    const id = request.param('id');
    const fields = requestedFields(request.query);
    const filters = { [resource.shape.key]: [id] };
    const viewer = this.#viewer(caller, filters);
    const query = { viewer, filters, fields: resource.fieldsToRead(caller, fields) };
    const [item] = isStorable(id) ? await this.#readAlone(request, query) : [];
    if (!item) throw new resource.shape.definition.notFound(id);
    resource.authorize(caller, [resource.shape.rule('get')], item);
    return { [resource.shape.definition.singular]: resource.presenter(caller, fields)(item) };
  }

  async list(request: ApiRequest): Promise<unknown> {
    const { shape, handler } = this.resource;
    const { plural } = shape.definition;
    const asked = parseListRequest(shape, request.query, this.options);
    const { limit, marker, reverse } = asked;
    const linksFor = (markers: readonly string[]): Item =>
      limit === undefined ? {} : { [`${plural}_links`]: pageLinks(request, asked, markers) };
    if (!this.db.readsOnly) await handler.beforeList?.(request.caller, asked.filters);

    const reader = this.#readerFor(request, asked);
    if (!reader) {
      await this.db.snapshot((session) => this.#scope(session, request));
      if (marker !== undefined) throw new shape.definition.notFound(marker);
      return { [plural]: [], ...linksFor([]) };
    }
    if (limit === undefined && asked.sort.length === 0 && shape.attributes.has(shape.key)) {
      const all = await reader.all();
      return Array.isArray(all) ? { [plural]: this.#present(request, all) } : this.#stream(request, all);
    }

    const total = limit === undefined || asked.sort.some(({ name }) => name === shape.key);
    const order = total ? asked.sort : [...asked.sort, { name: shape.key, descending: false }];
    const sort = order.map(({ name, descending }) => ({ name, descending: descending !== reverse }));
    const found = await reader.page({ sort, limit, marker });
    if ('ids' in found) {
      const ids = reverse ? found.ids.toReversed() : found.ids;
      return this.#stream(request, reader.chunksOf(ids), linksFor(ids));
    }
    const items = reverse ? found.items.toReversed() : found.items;
    return { [plural]: this.#present(request, items), ...linksFor(items.map((item) => String(item[shape.key]))) };
  }

  /** Gives nothing to a caller who may read no object at all. */
  #readerFor(request: ApiRequest, asked: ListRequest): ListReader | undefined {
    const { resource, db } = this;
    const { caller } = request;
    const access = listAccess(resource, caller, asked);
    if (!access) return undefined;
    const shown = resource.fieldsToRead(caller, requestedFields(request.query));
    return new ListReader({
      resource,
      db,
      access,
      viewer: this.#viewer(caller, access.filters),
      fields: shown && new Set([...shown, ...access.reads]),
      scope: (session) => this.#scope(session, request),
      readAlone: (query) => this.#readAlone(request, query),
    });
  }

  #readAlone(request: ApiRequest, query: Query): Promise<Item[]> {
    return (
      this.#batcher.lookUp(query) ??
      this.#reads.run(async (session) => this.resource.read(session, query, await this.#scope(session, request)))
    );
  }

  #viewer(caller: Caller, filters: Query['filters']): Viewer {
    const { shape } = this.resource;
    const readable = caller.authority.decide(shape.rule('get'));
    return shape.definition.readsAllProjects?.(readable, filters) ? caller.unrestricted : caller;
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

  #present({ caller, query }: ApiRequest, items: readonly Item[]): Item[] {
    return items.map(this.resource.presenter(caller, requestedFields(query)));
  }

  #scope(session: Session, request: ApiRequest): Promise<Scope> {
    return this.resource.scopeOf(request, (parent, id) => parent.load(session, request.caller, id));
  }
}
