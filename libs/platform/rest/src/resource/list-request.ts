import { BadRequest, HTTPBadRequest } from '../errors.js';
import type { ApiOptions } from '../options.js';
import { parseInput, quoted, storedForms, unicodeText, type JsonSchema, type Type } from '../types/index.js';
import type { FilterValue, SortKey } from './query.js';
import type { Shape } from './shape.js';

const NOT_FILTERS = new Set(['fields', 'sort_key', 'sort_dir', 'limit', 'marker', 'page_reverse', 'verbose']);
const filterText = unicodeText(4096);

export interface ListRequest {
  readonly filters: Record<string, FilterValue[]>;
  readonly sort: SortKey[];
  readonly limit: number | undefined;
  readonly marker: string | undefined;
  readonly reverse: boolean;
}

const SEVERAL = { type: 'array', items: { type: 'string' } };

export const SHOW_PARAMETERS = { fields: SEVERAL };

export function listParameters({ filters, attributes }: Shape): Record<string, JsonSchema> {
  const sortKeys = [...attributes].filter(([, { sort }]) => sort).map(([name]) => name);
  const oneOf = (values: readonly string[]): JsonSchema => ({ type: 'array', items: { type: 'string', enum: values } });
  return {
    ...Object.fromEntries([...filters.keys()].map((name) => [name, SEVERAL])),
    ...SHOW_PARAMETERS,
    ...(sortKeys.length > 0 && { sort_key: oneOf(sortKeys), sort_dir: oneOf(['asc', 'desc']) }),
    limit: { type: 'integer', minimum: 0 },
    marker: { type: 'string' },
    page_reverse: { type: 'boolean' },
  };
}

function canonical(name: string): string {
  return name === 'tenant_id' ? 'project_id' : name;
}

function nonBlank(query: URLSearchParams, name: string): string[] {
  return query.getAll(name).filter((value) => value !== '');
}

export function requestedFields(query: URLSearchParams): ReadonlySet<string> | undefined {
  const fields = nonBlank(query, 'fields');
  return fields.length > 0 ? new Set(fields) : undefined;
}

function filterValues(type: Type, text: string): FilterValue[] {
  return type.fromQuery ? ([type.fromQuery(text)].flat() as FilterValue[]) : storedForms(type, text);
}

function parseFilters(shape: Shape, query: URLSearchParams, strict: boolean): Record<string, FilterValue[]> {
  const filters: Record<string, FilterValue[]> = {};
  for (const [sent, text] of query) {
    const name = canonical(sent);
    const type: Type | undefined = shape.filters.get(name);
    if (type) {
      const values = parseInput(
        `the filter ${sent}`,
        { parse: () => filterValues(type, filterText.parse(text)) },
        text,
      );
      (filters[name] ??= []).push(...values);
    } else if (strict && !NOT_FILTERS.has(name)) {
      throw new HTTPBadRequest(
        `${quoted(sent)} is an invalid attribute for filtering. Use one of: ${[...shape.filters.keys()].join(', ')}.`,
      );
    }
  }
  return filters;
}

function parseSort(shape: Shape, query: URLSearchParams): SortKey[] {
  const [keys, directions] = [nonBlank(query, 'sort_key'), nonBlank(query, 'sort_dir')];
  if (keys.length !== directions.length) throw new HTTPBadRequest('Give one sort_dir for each sort_key.');
  return keys.map((sent, index) => {
    const [name, direction] = [canonical(sent), directions[index]];
    if (!shape.attributes.get(name)?.sort)
      throw new HTTPBadRequest(`${quoted(sent)} is an invalid attribute for sort_key.`);
    if (direction !== 'asc' && direction !== 'desc')
      throw new HTTPBadRequest(`sort_dir must be asc or desc, not ${quoted(direction)}.`);
    return { name, descending: direction === 'desc' };
  });
}

function parseLimit(query: URLSearchParams, ceiling: number): number | undefined {
  const sent = query.get('limit') ?? '0';
  if (!/^\d{1,15}$/.test(sent))
    throw new BadRequest(`limit must be an integer from 0 up, of at most 15 digits, not ${quoted(sent)}.`);
  const limit = Math.min(Number(sent) || Infinity, ceiling > 0 ? ceiling : Infinity);
  return limit === Infinity ? undefined : limit;
}

export function parseListRequest(shape: Shape, query: URLSearchParams, options: ApiOptions): ListRequest {
  const limit = parseLimit(query, Number(options.pagination_max_limit));
  const paged = limit !== undefined;
  return {
    filters: parseFilters(shape, query, options.filter_validation),
    sort: parseSort(shape, query),
    limit,
    marker: paged ? nonBlank(query, 'marker')[0] : undefined,
    reverse: paged && query.get('page_reverse')?.toLowerCase() === 'true',
  };
}
