/** The statements on `deuteron_leases`. Each changes the row that it decides on, so it holds on Galera too. */
import { currentTerm } from '@deuteron/platform/runtime';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Statements } from './database.js';
import { createQueryBuilder } from './query-builder.js';
import { sql, type Sql } from './sql.js';

/** How long a lease lasts after its last renewal, by the database's clock. */
export const LEASE_SECONDS = 5;

@Entity('deuteron_leases')
export class LeaseRow {
  @PrimaryColumn('varchar', { length: 64 }) name!: string;
  /** A random id of the process that took the lease last. */
  @Column('varchar', { length: 36 }) holder!: string;
  /** Rises each time that the lease is taken. */
  @Column('bigint') term!: number;
  @Column('datetime', { precision: 6 }) expires_at!: string;
}

const leases = createQueryBuilder<{ deuteron_leases: LeaseRow }>().selectFrom('deuteron_leases');

const EXPIRY = sql`NOW(6) + INTERVAL ${LEASE_SECONDS} SECOND`;

/** Takes those of the leases that are free, and resolves to them. It only reads while others hold them all. */
export async function takeLeases(session: Statements, holder: string, names: readonly string[]): Promise<LeaseRow[]> {
  const isFree = sql<number>`(expires_at <= NOW(6) OR holder = ${holder})`;
  const rows = await session.rows(leases.select(['name', isFree.as('free')]).where('name', 'in', names));
  const wanted = names.filter((name) => rows.find((row) => row.name === name)?.free !== 0).sort();
  if (wanted.length === 0) return [];
  if (rows.length < names.length)
    await session.execute(sql`
      INSERT IGNORE INTO deuteron_leases (name, holder, term, expires_at)
      VALUES ${wanted.map((name) => sql`(${name}, '', 0, NOW(6))`)}`);
  await session.execute(sql`
    UPDATE deuteron_leases SET holder = ${holder}, term = term + 1, expires_at = ${EXPIRY}
    WHERE name IN (${wanted}) AND ${isFree}`);
  return session.find(LeaseRow, { name: wanted, holder });
}

/** Resolves to the names of those that are still the holder's. That takes one statement, unless one was lost. */
export async function renewLeases(
  session: Statements,
  holder: string,
  names: readonly string[],
): Promise<readonly string[]> {
  const renewed = await session.execute(sql`
    UPDATE deuteron_leases SET expires_at = ${EXPIRY} WHERE name IN (${names}) AND holder = ${holder}`);
  if (renewed === names.length) return names;
  return (await session.find(LeaseRow, { name: names, holder })).map(({ name }) => name);
}

export async function releaseLease(session: Statements, holder: string, name: string): Promise<void> {
  await session.execute(
    sql`UPDATE deuteron_leases SET holder = '', expires_at = NOW(6) WHERE name = ${name} AND holder = ${holder}`,
  );
}

/** A condition that fails once the lease of the running duty has been taken again. Outside a duty it always holds. */
export function termIsCurrent(): Sql<boolean> {
  const term = currentTerm();
  return term
    ? sql`EXISTS (SELECT 1 FROM deuteron_leases WHERE name = ${term.lease} AND term = ${term.number})`
    : sql`TRUE`;
}
