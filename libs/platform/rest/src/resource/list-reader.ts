import { setImmediate } from 'node:timers/promises';
import type { Database, Session } from '@deuteron/platform/database';
import { currentProject, withProject } from '@deuteron/platform/runtime';
import type { Viewer } from '../caller.js';
import type { Item } from './definition.js';
import type { ListAccess } from './list-access.js';
import { LongList, type Query } from './query.js';
import type { Resource, Scope } from './resource.js';

/** A long list is read and sent in pieces of this many, so that its size neither fills the memory nor delays other requests. */
const CHUNK = 500;

export type Paging = Pick<Query, 'sort' | 'limit' | 'marker'>;

/** The objects of a short list, or the ids of a long one. */
export type Found = { readonly items: Item[] } | { readonly ids: string[] };

interface Source {
  readonly resource: Resource;
  readonly db: Database;
  readonly viewer: Viewer;
  readonly access: ListAccess;
  readonly fields: ReadonlySet<string> | undefined;
  readonly scope: (session: Session) => Promise<Scope>;
  /** Answers one query, within the request's scope, from the database as it is at one moment. */
  readonly readAlone: (query: Query) => Promise<Item[]>;
}

/** Reads the list of one request. Nothing that policy keeps from the caller leaves it, not even as a marker. */
export class ListReader {
  /** Later pieces are asked for by the client's socket, outside the request's context. */
  readonly #project = currentProject();

  constructor(private readonly source: Source) {}

  /** The whole list in the order of its keys, in which each piece can be found from the one before. */
  async all(): Promise<Item[] | AsyncGenerator<Item[]>> {
    const { key } = this.source.resource.shape;
    const admitted = (items: Item[]): Item[] => this.#admitted(items);
    const chunkAfter = (last: Item | undefined): Promise<Item[]> =>
      this.#readAlone({ sort: [{ name: key, descending: false }], limit: CHUNK, after: last && String(last[key]) });
    const first = await chunkAfter(undefined);
    if (first.length < CHUNK) return admitted(first);

    async function* chunks(): AsyncGenerator<Item[]> {
      for (let chunk = first; chunk.length > 0;) {
        const next = chunk.length < CHUNK ? Promise.resolve([]) : chunkAfter(chunk.at(-1));
        // If the client disconnects, nothing awaits this, and its failure must not go unhandled.
        next.catch(() => undefined);
        // Yields until the query is sent, so that MariaDB works on the next piece while this one is sent.
        await setImmediate();
        yield admitted(chunk);
        chunk = await next;
      }
    }
    return chunks();
  }

  /** A page is short only at the end of the list: where policy removes objects from it, the objects that follow fill it up. */
  page(paging: Paging): Promise<Found> {
    const { db, resource, access } = this.source;
    return db.snapshot(async (session) => {
      const scope = await this.source.scope(session);
      await this.#checkMarker(session, scope, paging.marker);
      const { limit } = paging;
      try {
        const atOnce = resource.shape.key === 'id' ? CHUNK : undefined;
        const found = await this.#read(session, scope, { ...paging, atOnce });
        const items = this.#admitted(found);
        if (found.length !== limit || items.length === limit) return { items };
        const rest = { ...paging, limit: limit - items.length, marker: this.#lastKey(found) };
        return { items: [...items, ...(await this.#scan(session, scope, rest))] };
      } catch (error) {
        if (!(error instanceof LongList)) throw error;
        if (limit === undefined || !access.admits) return { ids: error.ids };
        const items = await this.#scan(session, scope, { ...paging, limit, fields: new Set(access.reads) });
        return { ids: items.map(({ id }) => String(id)) };
      }
    });
  }

  /** Leaves out the objects that are gone, or no longer match, by the time of their piece. */
  async *chunksOf(ids: readonly string[]): AsyncGenerator<Item[]> {
    for (let start = 0; start < ids.length; start += CHUNK) {
      const id = ids.slice(start, start + CHUNK);
      const items = await this.#readAlone({ filters: { ...this.source.access.filters, id }, sort: [] });
      const byId = new Map(this.#admitted(items).map((item) => [item.id, item]));
      yield id.map((each) => byId.get(each)).filter((item) => item !== undefined);
    }
  }

  /** Reads on from the marker until it has `limit` objects that policy admits, or there are no more. */
  async #scan(session: Session, scope: Scope, query: Partial<Query> & { limit: number }): Promise<Item[]> {
    const items: Item[] = [];
    for (let { marker } = query; items.length < query.limit;) {
      const found = await this.#read(session, scope, { ...query, limit: CHUNK, marker });
      items.push(...this.#admitted(found));
      if (found.length < CHUNK) break;
      marker = this.#lastKey(found);
    }
    return items.slice(0, query.limit);
  }

  /** Where a page starts would tell how a hidden object sorts, so such a marker is unknown. */
  async #checkMarker(session: Session, scope: Scope, marker: string | undefined): Promise<void> {
    const { resource, viewer, access } = this.source;
    if (marker === undefined || !access.admits) return;
    const item = await resource.load(session, viewer, marker, scope, new Set(access.reads));
    if (!access.admits(item)) throw new resource.shape.definition.notFound(marker);
  }

  #admitted(items: Item[]): Item[] {
    const { admits } = this.source.access;
    return admits ? items.filter(admits) : items;
  }

  #lastKey(items: readonly Item[]): string {
    return String(items.at(-1)?.[this.source.resource.shape.key]);
  }

  #readAlone(query: Partial<Query>): Promise<Item[]> {
    return withProject(this.#project, () => this.source.readAlone(this.#completed(query)));
  }

  #read(session: Session, scope: Scope, query: Partial<Query>): Promise<Item[]> {
    return this.source.resource.read(session, this.#completed(query), scope);
  }

  #completed(query: Partial<Query>): Query {
    const { viewer, access, fields } = this.source;
    return { viewer, filters: access.filters, fields, ...query };
  }
}
