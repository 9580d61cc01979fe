/**
 * Writes that say which rows they wrote. MariaDB does that in one statement, with RETURNING. MySQL lacks it, and gets
 * several statements in the same round trip. Each function issues its statements before it returns.
 */
import { allNamed } from '@deuteron/platform/runtime';
import type { ResultSetHeader } from 'mysql2';
import { LostRace } from './errors.js';
import type { Pipeline } from './pipeline.js';
import { identifier, sql, type Sql } from './sql.js';

const read = <Row>(pipeline: Pipeline, { text }: Sql) => pipeline.send(text) as Promise<Row[]>;
const write = (pipeline: Pipeline, { text }: Sql) => pipeline.send(text) as Promise<ResultSetHeader>;

/**
 * MySQL reports only the first id of a statement. The others cannot be derived from it, since a Galera node changes the
 * step between ids whenever a node joins or leaves.
 */
export function insertReturningIds<Row>(
  pipeline: Pipeline,
  rows: readonly Row[],
  insertion: (rows: readonly Row[]) => Sql,
): Promise<number[]> {
  if (pipeline.server.isMariaDb && rows.length > 1) {
    const inserted = read<{ id: number }>(pipeline, sql`${insertion(rows)} RETURNING id`);
    return inserted.then((found) => found.map(({ id }) => id));
  }
  const inserted = Promise.all(rows.map((row) => write(pipeline, insertion([row]))));
  return inserted.then((results) => results.map(({ insertId }) => insertId));
}

export async function insertSelectedReturning<Row>(
  pipeline: Pipeline,
  table: Sql,
  names: readonly string[],
  query: Sql,
): Promise<Row[]> {
  const columns = names.map(identifier);
  const insertion = sql`INSERT IGNORE INTO ${table} (${columns})`;
  if (pipeline.server.isMariaDb) return read(pipeline, sql`${insertion} ${query} RETURNING ${columns}`);

  const members = names.map((name) => sql`${name}, ${identifier(name)}`);
  const paths = names.map((name) => sql`${identifier(name)} TEXT CHARACTER SET utf8mb4 PATH ${`$.${name}`}`);
  const { selected, inserted } = await allNamed({
    selected: read<{ list: string | null }>(
      pipeline,
      sql`SELECT @selected := CAST(JSON_ARRAYAGG(JSON_OBJECT(${members})) AS CHAR) AS list FROM (${query}) selected`,
    ),
    inserted: write(
      pipeline,
      sql`${insertion} SELECT * FROM JSON_TABLE(@selected, '$[*]' COLUMNS (${paths})) selected`,
    ),
  });
  const all = JSON.parse(selected[0]?.list ?? '[]') as Row[];
  const rows = [...new Map(all.map((row) => [JSON.stringify(row), row])).values()];
  // MySQL does not say which rows it skipped.
  if (inserted.affectedRows < rows.length) throw new LostRace('another transaction wrote one of the rows first');
  return rows;
}

export async function deleteReturning<Row>(
  pipeline: Pipeline,
  table: Sql,
  condition: Sql,
  selection: Sql<Row>,
): Promise<Row[]> {
  const deletion = sql`DELETE FROM ${table} WHERE ${condition}`;
  if (pipeline.server.isMariaDb) return read(pipeline, sql`${deletion} RETURNING ${selection}`);

  const { rows, deleted } = await allNamed({
    rows: read<Row>(pipeline, sql`SELECT ${selection} FROM ${table} WHERE ${condition} FOR UPDATE`),
    deleted: write(pipeline, deletion),
  });
  return deleted.affectedRows === 0 ? [] : rows;
}
