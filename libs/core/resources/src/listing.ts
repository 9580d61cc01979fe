import {
  allOf,
  anyOf,
  gathered,
  identifier,
  joined,
  scattered,
  nameOf,
  sql,
  tableOf,
  type Entity,
  type Session,
  type Sql,
  type SqlScalar,
} from '@deuteron/platform/database';
import {
  isStorable,
  LongList,
  UnknownMarker,
  type FilterValue,
  type Query,
  type Viewer,
} from '@deuteron/platform/rest';

export interface StandardColumns {
  description: string | null;
  revision_number: number;
  created_at: string | null;
  updated_at: string | null;
  tags: string[];
}

export type Filter = (values: readonly FilterValue[], viewer: Viewer) => Sql;

/** How a resource's attributes map to SQL. Its own table is `t`, and `sa` holds its standard attributes. */
export interface ListingSource<Row, Extra> {
  readonly entity: Entity<Row>;
  /** A subquery to read in place of the entity's table. */
  readonly from?: Sql;
  /** Tables with at most one row for each of `t`. */
  readonly joins?: Sql;
  /** Selected beside the entity's columns; these filter and sort too. A computed truth value comes back as 0 or 1. */
  readonly columns?: (viewer: Viewer) => { readonly [Name in keyof Extra]: Sql };
  /** Filters that are not a comparison with a column. */
  readonly filters?: Readonly<Record<string, Filter>>;
  /**
   * The grounds on which a project may see a row, each of which an index can follow. By default it sees its own rows,
   * or all where the table has no project.
   */
  readonly visible?: (viewer: Viewer) => readonly Sql[];
  /** Indexed columns besides `id` in which few rows share a value. */
  readonly selective?: readonly string[];
}

export type Listed<Row, Extra> = Omit<Row, keyof Extra> &
  Extra &
  (Row extends { standard_attr_id: number } ? StandardColumns : unknown);

const STANDARD_COLUMNS = ['description', 'revision_number', 'created_at', 'updated_at'];
const STANDARD_SELECTION = sql`sa.description, sa.revision_number,
  DATE_FORMAT(sa.created_at, '%Y-%m-%dT%H:%i:%sZ') AS created_at, DATE_FORMAT(sa.updated_at, '%Y-%m-%dT%H:%i:%sZ') AS updated_at,
  (SELECT ${gathered(sql`tag`)} FROM tags WHERE tags.standard_attr_id = t.standard_attr_id) AS tags`;

function hasTags(combine: typeof allOf): (values: readonly FilterValue[]) => Sql {
  return (values) =>
    combine(
      values
        .flatMap((value) => String(value).split(','))
        .map((tag) => sql`t.standard_attr_id IN (SELECT standard_attr_id FROM tags WHERE tag = ${tag})`),
    );
}

const STANDARD_FILTERS: Readonly<Record<string, Filter>> = {
  tags: hasTags(allOf),
  'tags-any': hasTags(anyOf),
  'not-tags': (values) => sql`NOT (${hasTags(allOf)(values)})`,
  'not-tags-any': (values) => sql`NOT (${hasTags(anyOf)(values)})`,
  changed_since: ([moment = '']) => sql`sa.updated_at >= ${moment}`,
};

/** SQL puts nulls first, and no comparison with one is true. */
function comesAfter(column: Sql, value: SqlScalar, descending: boolean): Sql {
  if (value === null) return descending ? sql`FALSE` : sql`${column} IS NOT NULL`;
  return descending ? sql`${column} < ${value} OR ${column} IS NULL` : sql`${column} > ${value}`;
}

interface Ordering {
  readonly column: Sql;
  readonly descending: boolean;
  readonly alias: string;
}

/** Which rows a query asks for, and their order. A row needs one of the grounds and all of the conditions. */
interface Search {
  readonly grounds: readonly Sql[];
  readonly conditions: readonly Sql[];
  readonly order: readonly Ordering[];
}

function firstBy(order: readonly Ordering[], limit: number | undefined): Sql {
  const keys = order.map(({ column, descending }) => sql`${column} ${descending ? sql`DESC` : sql`ASC`}`);
  return sql`${keys.length > 0 ? sql`ORDER BY ${keys}` : sql``} ${limit === undefined ? sql`` : sql`LIMIT ${limit}`}`;
}

const aliased = (order: readonly Ordering[]): Sql[] =>
  order.map(({ column, alias }) => sql`${column} AS ${identifier(alias)}`);

/** Answers a `Query` on one table with one statement, or two for a marker: visibility, filters, order and page. */
export class Listing<Row, Extra = unknown> {
  readonly #standard: boolean;
  readonly #table: Sql;
  readonly #joins: Sql;
  readonly #filters: Readonly<Record<string, Filter>>;

  constructor(private readonly source: ListingSource<Row, Extra>) {
    const { entity, from = nameOf(entity), joins = sql``, filters } = source;
    this.#standard = tableOf(entity).columns.includes('standard_attr_id');
    // A LEFT JOIN keeps the optimizer from starting at the cloud's largest table.
    const standard = this.#standard ? sql`LEFT JOIN standardattributes sa ON sa.id = t.standard_attr_id` : sql``;
    this.#table = sql`${from} t`;
    this.#joins = sql`${standard} ${joins}`;
    this.#filters = { ...(this.#standard && STANDARD_FILTERS), ...filters };
  }

  async rows(session: Session, query: Query): Promise<Listed<Row, Extra>[]> {
    const { viewer, sort = [], limit, marker, after, atOnce = Infinity } = query;
    const extra: Readonly<Record<string, Sql>> = this.source.columns?.(viewer) ?? {};
    const order = sort.map(({ name, descending }, index) => ({
      column: this.#sortColumn(name, extra),
      descending,
      alias: `key${index}`,
    }));
    const conditions = Object.entries(query.filters).map(
      ([name, values]) => this.#filters[name]?.(values, viewer) ?? this.#matches(name, values, extra),
    );
    if (after !== undefined) conditions.push(sql`t.id > ${after}`);
    if (marker !== undefined) conditions.push(await this.#afterMarker(session, viewer, marker, order));
    const grounds = this.#visible(viewer);
    const search = { grounds: this.#isSelective(query) ? [anyOf(grounds)] : grounds, conditions, order };

    const selection = [
      sql`t.*`,
      ...(this.#standard ? [STANDARD_SELECTION] : []),
      ...Object.entries(extra).map(([name, column]) => sql`${column} AS ${identifier(name)}`),
    ];
    const most = (limit ?? Infinity) > atOnce ? atOnce + 1 : limit;
    const rows = await session.rows<{ tags: string | null }>(this.#select(selection, search, most));
    if (rows.length > atOnce) {
      const all = await session.rows<{ id: string }>(this.#select([sql`t.id`], search, limit));
      throw new LongList(all.map(({ id }) => id));
    }
    if (this.#standard) for (const row of rows) Object.assign(row, { tags: scattered(row.tags) });
    return rows as unknown as Listed<Row, Extra>[];
  }

  /** No index serves an OR across tables, for which the server would read every project's rows. It gets a UNION. */
  #select(selection: readonly Sql[], { grounds, conditions, order }: Search, limit: number | undefined): Sql {
    const select = (columns: readonly Sql[], ground: Sql): Sql => sql`
      SELECT ${columns} FROM ${this.#table} ${this.#joins} WHERE ${allOf([ground, ...conditions])} ${firstBy(order, limit)}`;
    if (grounds.length === 1) return select(selection, allOf(grounds));
    const parts = grounds.map((ground) => sql`(${select([sql`t.id AS found_id`, ...aliased(order)], ground)})`);
    const foundOrder = order.map((key) => ({ ...key, column: sql`found.${identifier(key.alias)}` }));
    return sql`
      SELECT ${selection} FROM (${joined(parts, sql` UNION `)}) found STRAIGHT_JOIN ${this.#table} ON t.id = found_id
      ${this.#joins} ${firstBy(foundOrder, limit)}`;
  }

  #isSelective({ filters }: Query): boolean {
    return ['id', ...(this.source.selective ?? [])].some((name) => filters[name]?.includes('') === false);
  }

  #visible(viewer: Viewer): readonly Sql[] {
    if (viewer.seesAllProjects) return [sql`TRUE`];
    const owned = tableOf(this.source.entity).columns.includes('project_id');
    return this.source.visible?.(viewer) ?? [owned ? sql`t.project_id = ${viewer.projectId}` : sql`TRUE`];
  }

  #column(name: string, extra: Readonly<Record<string, Sql>>): Sql {
    const computed = extra[name];
    if (computed) return sql`(${computed})`;
    if (tableOf(this.source.entity).columns.includes(name)) return sql`t.${identifier(name)}`;
    if (this.#standard && STANDARD_COLUMNS.includes(name)) return sql`sa.${identifier(name)}`;
    throw new Error(`the listing of ${this.source.entity.name} has no column or filter ${name}`);
  }

  /** An enum sorts by position but compares as text, so paging needs it as text in both. */
  #sortColumn(name: string, extra: Readonly<Record<string, Sql>>): Sql {
    const column = this.#column(name, extra);
    return tableOf(this.source.entity).enums.includes(name) ? sql`CONCAT(${column})` : column;
  }

  #matches(name: string, values: readonly FilterValue[], extra: Readonly<Record<string, Sql>>): Sql {
    const column = this.#column(name, extra);
    const among = sql`${column} IN (${values.filter((value) => value !== null && isStorable(String(value)))})`;
    return values.includes(null) ? anyOf([among, sql`${column} IS NULL`]) : among;
  }

  async #afterMarker(session: Session, viewer: Viewer, marker: string, keys: readonly Ordering[]): Promise<Sql> {
    const values = await session.row<Record<string, SqlScalar>>(sql`
      SELECT ${aliased(keys)} FROM ${this.#table} ${this.#joins}
      WHERE ${allOf([this.#matches('id', [marker], {}), anyOf(this.#visible(viewer))])}`);
    if (!values) throw new UnknownMarker();
    return anyOf(
      keys.map(({ column, descending, alias }, index) =>
        allOf([
          ...keys.slice(0, index).map((earlier) => sql`${earlier.column} <=> ${values[earlier.alias] ?? null}`),
          comesAfter(column, values[alias] ?? null, descending),
        ]),
      ),
    );
  }
}

/** Reads the child rows of many objects in one query, and gives each object its own. */
export async function childrenOf<Row, Key extends keyof Row>(
  session: Session,
  entity: Entity<Row>,
  key: Key,
  ids: readonly Row[Key][],
): Promise<(id: Row[Key]) => Row[]> {
  const groups = Map.groupBy(
    await session.find(entity, { [key]: ids } as Partial<Record<keyof Row, never>>),
    (row) => row[key],
  );
  return (id) => groups.get(id) ?? [];
}
