import { Unavailable, withDeadline } from '@deuteron/platform/runtime';
import type { FieldPacket, PoolConnection } from 'mysql2';
import { classify, NodeNotReady } from './errors.js';

const TINY = 1;
export const LEAST_WAIT_MS = 1000;
const PREPARATION = /^(SET|START TRANSACTION)\b/;
const READ = /^[\s(]*(SELECT|WITH)\b/i;

export interface Server {
  /** Otherwise it is MySQL, or Percona's build of it. */
  readonly isMariaDb: boolean;
  /** A node of MariaDB's Galera cluster, or of Percona XtraDB Cluster. */
  readonly isGalera: boolean;
}

interface Statement {
  readonly text: string;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: Error) => void;
}

function convertBooleans(result: unknown, fields: readonly FieldPacket[] | undefined): void {
  for (const { name, columnType, columnLength } of fields ?? []) {
    if (columnType !== TINY || columnLength !== 1) continue;
    for (const row of result as Record<string, unknown>[]) if (row[name] !== null) row[name] = row[name] !== 0;
  }
}

/**
 * Sends the statements that are issued together as one packet, in order. A round trip costs more than most of our
 * statements do, so `Promise.all` is how a caller makes many cheap. When one fails, all of its packet fail with it.
 */
export class Pipeline {
  #waiting: Statement[] = [];
  #closed = false;
  /** Why the connection must not be used again. */
  #outage: Unavailable | undefined;
  #hasWorked = false;
  /** Where statements go singly, the end of those that have been flushed. */
  #queue: Promise<unknown> = Promise.resolve();
  /** Set as soon as the connection is configured. */
  server: Server = { isMariaDb: false, isGalera: false };

  /** How many statements other than reads have been issued. */
  writesSent = 0;

  /** May change a statement before it is sent, or refuse it by throwing. */
  filter?: (text: string) => string;

  constructor(
    private readonly connection: PoolConnection,
    private readonly timeoutMs: number,
    /** The longest wait of this session so far, including the wait for its connection. */
    private longestWaitMs: number,
    /** Names the cause when a wait runs out. */
    private readonly timedOut: (limitMs: number) => Unavailable,
  ) {}

  get outage(): Unavailable | undefined {
    return this.#outage;
  }

  get broken(): boolean {
    return this.#outage !== undefined;
  }

  /** The server refused the work before any of it ran, so another may be given it. */
  get turnedAway(): boolean {
    return this.#outage instanceof NodeNotReady && !this.#hasWorked;
  }

  send(text: string): Promise<unknown> {
    if (!READ.test(text)) this.writesSent++;
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ text: this.filter?.(text) ?? text, resolve, reject }) > 1) return;
      // After the pending promise callbacks, so that callers that are a few awaits apart still share the packet.
      queueMicrotask(() => process.nextTick(() => this.#flush()));
    });
  }

  /** Refuses what a failed body's other branches still issue, which would otherwise run outside its transaction. */
  close(): void {
    this.#closed = true;
  }

  /** Closes the pipeline. A rollback fails only with its connection, whose end rolls back as well. */
  async rollBack(statements: readonly string[]): Promise<void> {
    this.close();
    if (!this.broken) await this.#bounded(this.#query(statements)).catch(() => undefined);
  }

  /**
   * Bounds a wait on the server. A connection that stays silent is dropped, which rolls its transaction back. A session
   * that has sat through a stall has only the rest of the timeout for the queue of locks that follows one.
   */
  #bounded<T>(work: Promise<T>): Promise<T> {
    const [since, limitMs] = [performance.now(), Math.max(this.timeoutMs - this.longestWaitMs, LEAST_WAIT_MS)];
    return withDeadline(work, limitMs, () => {
      this.connection.destroy();
      return (this.#outage = this.timedOut(Math.round(limitMs)));
    }).finally(() => (this.longestWaitMs = Math.max(this.longestWaitMs, performance.now() - since)));
  }

  #flush(): void {
    const statements = this.#waiting;
    this.#waiting = [];
    const results = this.#closed
      ? Promise.reject(new Error('the session has ended'))
      : this.#query(statements.map(({ text }) => text));
    this.#bounded(results).then(
      (each) => statements.forEach(({ resolve }, index) => resolve(each[index])),
      (error: unknown) => statements.forEach(({ reject }) => reject(error as Error)),
    );
  }

  /**
   * On Galera each statement gets a packet of its own. When another node's write aborts a transaction between two
   * statements of a packet, MariaDB may report nothing: the rest runs outside it, and a COMMIT succeeds.
   */
  #query(statements: readonly string[]): Promise<unknown[]> {
    if (!this.server.isGalera) return this.#packet(statements);
    const all = this.#queue.then(async () => {
      const results = [];
      for (const statement of statements) results.push(...(await this.#packet([statement])));
      return results;
    });
    this.#queue = all.catch(() => undefined);
    return all;
  }

  #packet(statements: readonly string[]): Promise<unknown[]> {
    if (this.#outage) return Promise.reject(this.#outage);
    return new Promise((resolve, reject) => {
      this.connection.query(statements.join(';\n'), (error, result, fields) => {
        if (error) {
          const failure = classify(error);
          if (failure instanceof Unavailable) this.#outage ??= failure;
          // The statements before the one that failed have run.
          this.#hasWorked ||= statements.length > 1;
          reject(failure);
          return;
        }
        this.#hasWorked ||= statements.some((text) => !PREPARATION.test(text));
        const single = statements.length === 1;
        const results = single ? [result] : (result as unknown[]);
        const columns = (single ? [fields] : fields) as (FieldPacket[] | undefined)[] | undefined;
        results.forEach((each, index) => convertBooleans(each, columns?.[index]));
        resolve(results);
      });
    });
  }
}
