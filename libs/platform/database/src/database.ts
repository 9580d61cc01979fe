import { setTimeout as sleep } from 'node:timers/promises';
import { allNamed, Config, Health, Task, Unavailable, withDeadline } from '@deuteron/platform/runtime';
import { Injectable, Optional, type OnApplicationShutdown } from '@nestjs/common';
import type { PoolConnection } from 'mysql2';
import { Counter } from 'prom-client';
import type { DataSource, QueryRunner } from 'typeorm';
import { uncheckedQuery } from './assembled.js';
import { createDataSource } from './data-source.js';
import { BrokenReference, LostRace, UnconfirmedCommit } from './errors.js';
import { DatabaseOptions, SqlDeadlineOptions } from './options.js';
import type { Receipts } from './outbox.js';
import { Pipeline } from './pipeline.js';
import { Session } from './session.js';
import { sql } from './sql.js';
import { Transaction } from './transaction.js';

const reruns = new Counter({
  name: 'deuteron_sql_reruns_total',
  help: 'Transactions that lost a race and ran again.',
  labelNames: ['transaction'],
});

/**
 * wsrep_sync_wait makes a Galera node apply what others have committed before it reads; a lone server ignores it. The
 * subquery cache would make a temporary table for each of our subqueries, which cost one probe of an index without it.
 */
const SESSION_SETTINGS = `SET SESSION time_zone = '+00:00', sql_mode = 'TRADITIONAL', innodb_lock_wait_timeout = 4,
  group_concat_max_len = 1073741824, wsrep_sync_wait = 1, optimizer_switch = 'subquery_cache=off'`;

/** A rerun sees the row that came or went and gives its own error. If it does not, the fault is not a race. */
const RERUNS_FOR_A_REFERENCE = 3;

/** The share of `sql_timeout` that connecting may take. A connection that comes later would leave too little time for the work. */
const SHARE_FOR_CONNECTING = 0.75;

/** Reads and writes, with no outbox. */
export type Statements = Omit<Transaction, 'outbox'> & Session;

/** What is known of a connection that has been used. */
interface ConnectionFacts {
  readonly galera: boolean;
  readonly openedAt: number;
}

export interface Committed<T> {
  readonly value: T;
  readonly receipts: Receipts;
}

/** The pool of connections. It connects on first use, so a service starts while MariaDB is unavailable. */
@Injectable()
export class Database implements OnApplicationShutdown {
  readonly #source: DataSource;
  readonly #timeoutMs: number;
  readonly #configured = new WeakMap<PoolConnection, ConnectionFacts>();
  readonly #recycleMs: number;
  /** Connections from before it may lead to the same server, which a proxy has since replaced. */
  #lastOutageAt = -Infinity;
  #opening: Promise<unknown> | undefined;
  #reachable = true;
  /** A service that is not ready is sent no work, so it has to find out by itself that MariaDB is back. */
  readonly #probe = new Task('reach MariaDB', () => this.#tryIfUnreachable(), {
    backoff: { firstMs: 100, maxMs: 1000 },
  });

  constructor(config: Config, @Optional() health?: Health) {
    this.#source = createDataSource(config);
    this.#timeoutMs = config.get(SqlDeadlineOptions).sql_timeout * 1000;
    const { connection_recycle_time } = config.get(DatabaseOptions);
    this.#recycleMs = connection_recycle_time < 0 ? Infinity : connection_recycle_time * 1000;
    health?.watch('mariadb', () => this.#reachable);
    if (health) this.#probe.start();
  }

  /** Runs `body` in one READ COMMITTED transaction, again from the start if it loses a race. */
  async transaction<T>(name: string, body: (tx: Transaction) => Promise<T>): Promise<T> {
    return (await this.commit(name, body)).value;
  }

  /** As `transaction`, for a caller that goes on to wake the readers of the outbox. */
  async commit<T>(name: string, body: (tx: Transaction) => Promise<T>): Promise<Committed<T>> {
    const deadline = Date.now() + this.#timeoutMs / 2;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#connected((pipeline) => this.#transact(pipeline, body));
      } catch (error) {
        if (!(error instanceof LostRace || (error instanceof BrokenReference && attempt <= RERUNS_FOR_A_REFERENCE)))
          throw error;
        if (Date.now() > deadline)
          throw new Unavailable('MariaDB', `${name} kept losing to other writers`, { cause: error });
        reruns.inc({ transaction: name });
        await sleep(Math.random() * Math.min(2 ** attempt, 100));
      }
    }
  }

  /** Reads from one consistent snapshot, which begins with the first statement and at no extra round trip. */
  snapshot<T>(body: (session: Session) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#connected(async (pipeline) => {
        const begin = ['SET TRANSACTION ISOLATION LEVEL REPEATABLE READ', 'START TRANSACTION READ ONLY'];
        try {
          const started = Promise.all(begin.map((text) => pipeline.send(text)));
          const { value } = await allNamed({ started, value: body(new Session(pipeline)) });
          // The caller need not wait for the snapshot to be closed.
          resolve(value);
        } finally {
          if (!pipeline.broken) await pipeline.send('COMMIT');
        }
      }).catch(reject);
    });
  }

  /** For statements that need not agree with each other: each commits by itself, and the outbox is not written. */
  autocommit<T>(body: (session: Statements) => Promise<T>): Promise<T> {
    return this.#connected((pipeline) => body(new Transaction(pipeline)));
  }

  async onApplicationShutdown(): Promise<void> {
    void this.#probe.stop();
    if (this.#source.isInitialized) await this.#source.destroy();
  }

  async #tryIfUnreachable(): Promise<void> {
    if (!this.#reachable) await this.#connected((pipeline) => pipeline.send('DO 0'));
  }

  /** The start shares the body's first round trip, and the commit that of the outbox. */
  async #transact<T>(pipeline: Pipeline, body: (tx: Transaction) => Promise<T>): Promise<Committed<T>> {
    try {
      const tx = new Transaction(pipeline);
      // Statements are sent in the order of these calls. `send` and `Outbox.write` issue theirs before they return.
      const { value } = await allNamed({ started: pipeline.send('START TRANSACTION'), value: body(tx) });
      const { receipts } = await allNamed({ receipts: tx.outbox.write(tx), committed: pipeline.send('COMMIT') }).catch(
        (error: unknown) => {
          throw error instanceof Unavailable ? new UnconfirmedCommit('MariaDB', error.detail, { cause: error }) : error;
        },
      );
      return { value, receipts };
    } catch (error) {
      await pipeline.rollBack();
      throw error;
    }
  }

  async #connected<T>(work: (pipeline: Pipeline) => Promise<T>): Promise<T> {
    const askedAt = performance.now();
    const acquiring = this.#acquireUsable();
    let pipeline: Pipeline | undefined;
    let known: ConnectionFacts | undefined;
    try {
      const limitMs = this.#timeoutMs * SHARE_FOR_CONNECTING;
      const { connection } = await withDeadline(
        acquiring,
        limitMs,
        () => new Unavailable('MariaDB', `no connection within ${limitMs} ms`),
      );
      pipeline = new Pipeline(connection, this.#timeoutMs, performance.now() - askedAt);
      known = this.#configured.get(connection);
      const facts = known ?? (await this.#configure(pipeline));
      this.#configured.set(connection, facts);
      if (facts.galera) pipeline.sendSingly();
      return await work(pipeline);
    } catch (error) {
      if (!known || !pipeline?.turnedAway) throw error;
    } finally {
      const broken = pipeline?.broken;
      if (broken) this.#lastOutageAt = performance.now();
      const wasReachable = this.#reachable;
      this.#reachable = broken === false;
      if (wasReachable && !this.#reachable) this.#probe.wake();
      pipeline?.close();
      // Also returns a connection that arrives after its deadline.
      void acquiring.then(
        ({ connection, runner }) => {
          if (broken) connection.destroy();
          return runner.release();
        },
        () => undefined,
      );
    }
    // A connection from the pool was turned away. A new one may lead to another node.
    return this.#connected(work);
  }

  async #configure(pipeline: Pipeline): Promise<ConnectionFacts> {
    const openedAt = performance.now();
    const { cluster } = await allNamed({
      cluster: new Session(pipeline).row(uncheckedQuery(sql`SELECT 1 FROM DUAL WHERE @@wsrep_on`)),
      settings: pipeline.send(SESSION_SETTINGS),
      // Should this process hang or its host vanish, the server would keep its rows locked for hours.
      timeout: pipeline.send(`SET SESSION idle_write_transaction_timeout = ${this.#timeoutMs / 1000}`),
      isolation: pipeline.send('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED'),
    });
    return { galera: cluster !== undefined, openedAt };
  }

  /** Skips, and closes, the connections that are older than `connection_recycle_time` or the last outage. */
  async #acquireUsable(): Promise<{ runner: QueryRunner; connection: PoolConnection }> {
    for (;;) {
      const runner = this.#source.createQueryRunner();
      const connection = await this.#acquire(runner);
      const openedAt = this.#configured.get(connection)?.openedAt ?? Infinity;
      if (openedAt < this.#lastOutageAt) connection.destroy();
      else if (performance.now() - openedAt > this.#recycleMs) connection.end(() => undefined);
      else return { runner, connection };
      await runner.release();
    }
  }

  async #acquire(runner: QueryRunner): Promise<PoolConnection> {
    try {
      await (this.#opening ??= this.#source.initialize().catch((error: unknown) => {
        this.#opening = undefined;
        throw error;
      }));
      return (await runner.connect()) as PoolConnection;
    } catch (error) {
      throw new Unavailable('MariaDB', (error as Error).message, { cause: error });
    }
  }
}
