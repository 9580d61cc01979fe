import { createLogger, messageOf, Unavailable } from '@deuteron/platform/runtime';
import type { Connection } from './connection.js';
import { Dialect } from './dialect.js';
import { OutcomeUnknown, RequestRefused, TransactionFailed } from './errors.js';
import { Locks } from './locks.js';
import { disconnections, operationsSent, transactionSeconds } from './metrics.js';
import type { Condition, Operation, OperationResult } from './operations.js';
import { callListener, Replica, type Monitor, type UntypedMonitor } from './replica.js';
import type { DatabaseSchema, RawSchema, Row, Tables } from './schema.js';
import { pause, ServerFinder, type ServerOptions } from './server-finder.js';
import type { Table } from './table.js';

const log = createLogger('ovsdb');

export interface ClientOptions extends ServerOptions {
  /** A transaction that a responsive server has not finished by then ends the connection. */
  readonly transactionMs: number;
}

/** A row of table `N` with the columns that monitor `M` asks for. */
export type MonitoredRow<D extends Tables, M, N extends keyof D & keyof M> = M[N] extends {
  columns: readonly (infer C extends keyof D[N])[];
}
  ? Row<D[N], C>
  : never;

interface Session {
  readonly connection: Connection;
  readonly dialect: Dialect;
}
type WireResult = { uuid?: ['uuid', string]; count?: number; error?: string; details?: string } | null;

/** A server is silent while it prepares a large snapshot, so each attempt that fails doubles the time it is given. */
const LOAD_TIMEOUT_FACTOR = { first: 2, max: 64 };
/**
 * A server is also silent while it prepares another client's snapshot. Two clients that took this for a failure would
 * reconnect in turn for ever, so a session tolerates a multiple of the silence that its own snapshot caused.
 */
const LOAD_SILENCE_MARGIN = 2;
/** Keeps a server that accepts and then fails us from being dialled in a tight loop. */
const SHORTEST_SESSION_MS = 250;

/** A connection to one database that reconnects by itself, with a local replica of the tables that `M` names. */
export class OvsdbClient<D extends Tables, const M extends Monitor<D> = Monitor<D>> {
  private readonly replica: Replica;
  private readonly locks = new Locks();
  private readonly readyListeners = new Set<(ready: boolean) => void>();
  private readonly problems = new Map<string, string>();
  private readonly stopping = new AbortController();
  private readonly labels: { database: string };
  private running?: Promise<void>;
  private session?: Session;
  private dialect?: Dialect;
  private loadTimeoutFactor = LOAD_TIMEOUT_FACTOR.first;
  private sessionTimeoutFactor = 1;

  constructor(
    private readonly schema: DatabaseSchema<D>,
    monitor: M,
    private readonly options: ClientOptions,
  ) {
    this.replica = new Replica(schema, monitor as UntypedMonitor);
    this.labels = { database: schema.name };
  }

  /** Connected, with a complete replica. Otherwise the tables hold what was last known, and must not be acted on. */
  get ready(): boolean {
    return this.session?.connection.open ?? false;
  }

  /** The server in use. */
  get endpoint(): string | undefined {
    return this.session?.connection.endpoint;
  }

  /** Starts connecting and returns at once. */
  start(): this {
    this.running ??= this.keepConnected();
    return this;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  table<N extends keyof D & keyof M & string>(name: N): Table<MonitoredRow<D, M, N>> {
    const table = this.replica.tables.get(name);
    if (!table) throw new TypeError(`${name} is not monitored`);
    return table as unknown as Table<MonitoredRow<D, M, N>>;
  }

  /** Whether the server last seen has a table or column. One that it lacks reads as empty, and is not written. */
  supports<N extends keyof D & string>(table: N, column?: keyof D[N] & string): boolean {
    return this.dialect?.has(table, column) ?? false;
  }

  /** Returns the function that unsubscribes. */
  onReadyChange(listener: (ready: boolean) => void): () => void {
    this.readyListeners.add(listener);
    return () => this.readyListeners.delete(listener);
  }

  /** Rejects with `Unavailable`, which names the cause, if the replica is not ready in time. */
  async whenReady(timeoutMs: number): Promise<void> {
    if (this.ready) return;
    const { promise, resolve, reject } = Promise.withResolvers<undefined>();
    const timer = setTimeout(() => reject(this.unavailable()), timeoutMs);
    const unsubscribe = this.onReadyChange((ready) => {
      if (ready) resolve(undefined);
    });
    await promise.finally(() => {
      clearTimeout(timer);
      unsubscribe();
    });
  }

  /** Throws `Unavailable` unless the replica is ready. */
  assertReady(): void {
    if (!this.ready) throw this.unavailable();
  }

  /**
   * Commits all operations or none. The server sends a session's updates before its replies, so the replica shows the
   * transaction by the time this resolves. Rejects with `TransactionFailed`, `OutcomeUnknown` or, unsent, `Unavailable`.
   * The server keeps `comment` in its log, where `ovsdb-tool show-log` finds it.
   */
  async transact(operations: readonly Operation[], comment?: string): Promise<OperationResult[]> {
    if (!this.session?.connection.open) throw this.unavailable();
    const { connection, dialect } = this.session;
    const encoded = operations.map((operation) => dialect.operation(operation));
    if (comment) encoded.push({ op: 'comment', comment });
    const results = await this.commit(connection, encoded);
    return results.map((result, position) => {
      if (result?.error) throw new TransactionFailed(result.error, result.details, operations[position]);
      return { uuid: result?.uuid?.[1], count: result?.count };
    });
  }

  /** Changes which rows of a table are monitored. When disconnected, that takes effect with the next connection. */
  async setConditions<N extends keyof D & keyof M & string>(
    table: N,
    anyOf: readonly Condition<D[N]>[] | undefined,
  ): Promise<void> {
    this.replica.setConditions(table, anyOf);
    if (!this.session) return;
    const { connection, dialect } = this.session;
    await this.replica.sendConditions(connection, dialect).catch((error: unknown) => {
      if (error instanceof RequestRefused) throw error;
    });
  }

  /** Queues for a lock, which is only ever held while the replica is ready. Returns the function that gives it up. */
  lock(name: string, onChange: (held: boolean) => void): () => void {
    return this.locks.request(name, onChange);
  }

  private async commit(connection: Connection, operations: object[]): Promise<WireResult[]> {
    const { transactionMs } = this.options;
    const overdue = () => connection.close(new Error(`a transaction took over ${transactionMs / 1000} s`));
    const timer = setTimeout(overdue, transactionMs);
    const observe = transactionSeconds.startTimer(this.labels);
    operationsSent.inc(this.labels, operations.length);
    try {
      return await connection.request('transact', [this.schema.name, ...operations]);
    } catch (cause) {
      // Also after an error in place of results, such as "canceled", only a resynchronised replica tells what happened.
      connection.close(cause as Error);
      throw new OutcomeUnknown(this.schema.name, `a transaction got no answer: ${messageOf(cause)}`, { cause });
    } finally {
      clearTimeout(timer);
      observe();
    }
  }

  private async keepConnected(): Promise<void> {
    const { signal } = this.stopping;
    const finder = new ServerFinder(this.schema.name, this.options, (endpoint, problem) =>
      this.reportProblem(endpoint, problem),
    );
    disconnections.inc(this.labels, 0);
    for (let connection; (connection = await finder.find(signal));) {
      const began = performance.now();
      const cause = await this.serve(connection);
      if (!signal.aborted) this.reportProblem(connection.endpoint, cause.message);
      if (this.session) this.endSession();
      await pause(began + SHORTEST_SESSION_MS - performance.now(), signal);
    }
  }

  /** Uses a connection until it ends, and returns why it did. */
  private async serve(connection: Connection): Promise<Error> {
    const { signal } = this.stopping;
    const hangUp = () => connection.close(new Error('the client is stopping'));
    signal.addEventListener('abort', hangUp);
    if (signal.aborted) hangUp();
    await this.beginSession(connection).catch((error: unknown) => connection.close(error as Error));
    const cause = await connection.closed;
    signal.removeEventListener('abort', hangUp);
    return cause;
  }

  private async beginSession(connection: Connection): Promise<void> {
    const theirs = await connection.request<RawSchema>('get_schema', [this.schema.name]);
    const dialect = new Dialect(this.schema.tables, theirs);
    connection.timeoutFactor = this.loadTimeoutFactor;
    this.loadTimeoutFactor = Math.min(this.loadTimeoutFactor * 2, LOAD_TIMEOUT_FACTOR.max);
    await this.replica.follow(connection, dialect, (resumed) => {
      if (!resumed) this.sessionTimeoutFactor = Math.max(1, LOAD_SILENCE_MARGIN * connection.longestSilence);
      connection.timeoutFactor = this.sessionTimeoutFactor;
      this.loadTimeoutFactor = Math.max(LOAD_TIMEOUT_FACTOR.first, this.sessionTimeoutFactor);
      this.dialect = dialect;
      this.session = { connection, dialect };
    });
    this.problems.clear();
    log.info({ ...this.labels, endpoint: connection.endpoint, schema: dialect.version }, 'Connected');
    this.notify(true);
    this.locks.attach(connection);
    // They may have changed while the replica was loading.
    await this.replica.sendConditions(connection, dialect);
  }

  private endSession(): void {
    this.session = undefined;
    disconnections.inc(this.labels);
    this.locks.detach();
    this.notify(false);
  }

  private notify(ready: boolean): void {
    for (const listener of this.readyListeners) callListener(listener, ready);
  }

  private reportProblem(endpoint: string, problem: string): void {
    if (this.problems.get(endpoint) === problem) return;
    this.problems.set(endpoint, problem);
    log.warn({ ...this.labels, endpoint }, `Cannot use this server: ${problem}`);
  }

  private unavailable(): Unavailable {
    const problems = Array.from(this.problems, ([endpoint, problem]) => `${endpoint}: ${problem}`);
    return new Unavailable(this.schema.name, problems.join('; ') || 'not connected yet');
  }
}
