/** The statements on `deuteron_set_aside`. Those that a relay makes use an index, so their cost does not grow with it. */
import { hash } from 'node:crypto';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import { termIsCurrent } from '../lease-table.js';
import { OUTBOX_AGE } from '../outbox.js';
import { createQueryBuilder } from '../query-builder.js';
import type { Session } from '../session.js';
import { anyOf, sql } from '../sql.js';
import type { Transaction } from '../transaction.js';
import type { Pending } from './peer.js';

/** An outbox item that has failed, or that must follow one that has. */
@Entity('deuteron_set_aside')
export class SetAsideRow {
  @PrimaryGeneratedColumn({ type: 'bigint' }) id!: number;
  @Column('varchar', { length: 64 }) destination!: string;
  /** Rows that share it go in the order of their ids. */
  @Column('varchar', { length: 64 }) order_key!: string;
  /** Whether later items with that key wait behind this one. Otherwise the next one replaces it. */
  @Column('boolean') holds_up!: boolean;
  @Column('longtext') item!: string;
  @Column('text') subject!: string;
  @Column('varchar', { length: 64, nullable: true }) request_id!: string | null;
  /** When the item was committed. */
  @Column('datetime', { precision: 6 }) created_at!: string;
  @Column('int') attempts!: number;
  @Column('text', { nullable: true }) error!: string | null;
  /** Only the first row of each key has it. */
  @Column('datetime', { precision: 6, nullable: true }) retry_at!: string | null;
}

const queries = createQueryBuilder<{ deuteron_set_aside: SetAsideRow }>();
const setAside = queries.selectFrom('deuteron_set_aside');
const NOW = sql<string>`NOW(6)`;
const fromNow = (ms: number) => sql<string>`NOW(6) + INTERVAL ${Math.round(ms * 1000)} MICROSECOND`;

/** Users and peers choose these texts, and one that could not be stored would stop the relay. */
const storable = (text: string) => text.slice(0, 1000).replaceAll(/[\s\p{Cc}\p{Cs}\u{10000}-\u{10FFFF}]+/gu, ' ');

export function orderKey(destination: string, key: string, holdsUp: boolean): string {
  return hash('sha256', JSON.stringify([destination, key, holdsUp]));
}

export interface Failure {
  readonly attempts: number;
  readonly error: string;
  readonly retryInMs: number;
}

/** Gives the first row of a key its time, unless it has one. It follows every insert and delete. */
function scheduleFirst(tx: Transaction, key: string, inMs = 0): Promise<number> {
  return tx.execute(sql`
    UPDATE deuteron_set_aside SET retry_at = COALESCE(retry_at, ${fromNow(inMs)})
    WHERE order_key = ${key} ORDER BY id LIMIT 1`);
}

/** Without `failure`, the item has not been tried and only waits behind another. */
export async function insertSetAside(
  tx: Transaction,
  place: Pick<SetAsideRow, 'destination' | 'order_key' | 'holds_up' | 'subject'>,
  { item, requestId, committedAt }: Pending<unknown>,
  failure?: Failure,
): Promise<void> {
  const insertion = sql`
    INSERT INTO deuteron_set_aside (destination, order_key, holds_up, item, subject, request_id, created_at, attempts, error)
    VALUES (${place.destination}, ${place.order_key}, ${place.holds_up}, ${JSON.stringify(item)}, ${storable(place.subject)},
      ${requestId ?? null}, ${fromNow(committedAt - performance.now())}, ${failure?.attempts ?? 0},
      ${failure ? storable(failure.error) : null})`;
  await Promise.all([tx.execute(insertion), scheduleFirst(tx, place.order_key, failure?.retryInMs)]);
}

export async function recordFailure(tx: Transaction, id: number, failure: Failure): Promise<void> {
  await tx.execute(sql`
    UPDATE deuteron_set_aside
    SET attempts = ${failure.attempts}, error = ${storable(failure.error)}, retry_at = ${fromNow(failure.retryInMs)}
    WHERE id = ${id}`);
}

/** What waited behind these rows is due at once. */
export async function deleteSetAside(
  tx: Transaction,
  rows: readonly Pick<SetAsideRow, 'id' | 'order_key'>[],
): Promise<void> {
  await Promise.all([
    tx.delete(SetAsideRow, { id: rows.map(({ id }) => id) }),
    ...Array.from(new Set(rows.map(({ order_key }) => order_key)), (key) => scheduleFirst(tx, key)),
  ]);
}

/** Makes the first row of each of these rows' keys due, since no row may pass an earlier one. */
export async function retrySetAside(tx: Transaction, rows: readonly Pick<SetAsideRow, 'order_key'>[]): Promise<void> {
  await tx.execute(sql`
    UPDATE deuteron_set_aside SET retry_at = NOW(6)
    WHERE order_key IN (${rows.map(({ order_key }) => order_key)}) AND retry_at IS NOT NULL`);
}

export async function isAnySetAside(session: Session, destination: string): Promise<boolean> {
  return (await session.row(setAside.select('id').where('destination', '=', destination).limit(1))) !== undefined;
}

export function firstRowsOf(session: Session, keys: readonly string[]) {
  return session.rows(
    setAside.select(['id', 'order_key', 'error']).where('order_key', 'in', keys).where('retry_at', 'is not', null),
  );
}

export function dueRows(session: Session, destination: string, order: 'asc' | 'desc', limit: number) {
  return session.rows(
    setAside
      .select(['id', 'order_key', 'holds_up', 'item', 'request_id', 'attempts', OUTBOX_AGE.as('age')])
      .where('destination', '=', destination)
      .where('retry_at', '<=', NOW)
      .where(termIsCurrent())
      .orderBy('retry_at', order)
      .limit(limit),
  );
}

export interface SetAsideFilter {
  readonly ids?: readonly number[];
  readonly destination?: string;
  /** Ids of ports, servers and the like, any of which an item's subject must have. */
  readonly about?: readonly string[];
}

/** For operators, oldest first. An item that only waits has no attempts, and the error of the one that it waits for. */
export async function listSetAside(session: Session, { ids, destination, about }: SetAsideFilter = {}) {
  let query = setAside
    .select(['id', 'destination', 'order_key', 'subject', 'request_id', 'attempts', 'error'])
    .select(sql<number>`TIMESTAMPDIFF(SECOND, created_at, NOW(6))`.as('waited_seconds'))
    .orderBy('id');
  if (ids) query = query.where('id', 'in', ids);
  if (destination !== undefined) query = query.where('destination', '=', destination);
  if (about) query = query.where(anyOf(about.map((id) => sql`INSTR(subject, ${id})`)));
  const rows = await session.rows(query);
  const keys = [...new Set(rows.map(({ order_key }) => order_key))];
  const firsts = new Map((await firstRowsOf(session, keys)).map((first) => [first.order_key, first]));
  return rows.map((row) => {
    const first = firsts.get(row.order_key) ?? row;
    return { ...row, behind: first.id === row.id ? null : first.id, error: first.error ?? 'it is about to be tried' };
  });
}

export type SetAsideItem = Awaited<ReturnType<typeof listSetAside>>[number];

export function countSetAside(session: Session) {
  return session.rows(
    setAside
      .select((eb) => ['destination', eb.fn.countAll<number>().as('items'), eb.fn.min('id').as('first_id')])
      .groupBy('destination')
      .orderBy('destination'),
  );
}
