import { createLogger } from '@deuteron/platform/runtime';
import type { Connection } from './connection.js';
import { shapeOf, ZERO_UUID } from './datum.js';
import type { Dialect } from './dialect.js';
import type { Clause, Condition } from './operations.js';
import type { RowChange } from './row-change.js';
import type { DatabaseSchema, Tables } from './schema.js';
import { StoredTable, type TableUpdate } from './table.js';

const log = createLogger('ovsdb');

/** What to monitor: tables, their columns and, with `anyOf`, only the rows that meet one of some conditions. */
export type Monitor<D extends Tables> = {
  readonly [N in keyof D]?: {
    readonly columns: readonly (keyof D[N] & string)[];
    readonly anyOf?: readonly Condition<D[N]>[];
  };
};

export type UntypedMonitor = Readonly<Record<string, { columns: readonly string[]; anyOf?: readonly Clause[] }>>;
type Updates = Record<string, TableUpdate>;
type MonitorReply = [resumed: boolean, transaction: string, updates: Updates];

const MONITOR_ID = 'replica';

/** The monitored tables, and the monitor that feeds them across connections. */
export class Replica {
  readonly tables = new Map<string, StoredTable>();
  private readonly conditions = new Map<string, readonly Clause[] | undefined>();
  private lastTransaction = ZERO_UUID;
  /** The monitor request that produced the rows. Resuming with any other would leave rows or columns out. */
  private answered?: string;

  constructor(
    private readonly schema: DatabaseSchema,
    monitor: UntypedMonitor,
  ) {
    for (const [name, { columns, anyOf }] of Object.entries(monitor)) {
      const types = Object.entries(schema.tables[name] ?? {}).filter(([column]) => columns.includes(column));
      this.tables.set(name, new StoredTable(new Map(types.map(([column, type]) => [column, shapeOf(type)]))));
      this.conditions.set(name, anyOf);
    }
  }

  /** Catches up, calls `onCurrent` before any listener, and from then on follows the connection's updates. */
  async follow(connection: Connection, dialect: Dialect, onCurrent: (resumed: boolean) => void): Promise<void> {
    connection.onNotification('update3', ([, transaction, updates]: [unknown, string, Updates]) =>
      this.notify(this.apply(dialect, transaction, updates, false)),
    );
    const firstLoad = this.answered === undefined;
    const request = this.request(dialect);
    const asked = JSON.stringify(request);
    const since = asked === this.answered ? this.lastTransaction : ZERO_UUID;
    const params = [this.schema.name, MONITOR_ID, request, since];
    await connection.request('monitor_cond_since', params, ([resumed, transaction, updates]: MonitorReply) => {
      const changes = this.apply(dialect, transaction, updates, !resumed);
      this.answered = asked;
      onCurrent(resumed);
      if (!firstLoad) this.notify(changes);
    });
  }

  setConditions(table: string, anyOf: readonly Clause[] | undefined): void {
    this.conditions.set(table, anyOf);
  }

  /** Tells the server the conditions, unless it has them. The rows that they add or remove arrive before its reply. */
  async sendConditions(connection: Connection, dialect: Dialect): Promise<void> {
    const request = this.request(dialect);
    const asked = JSON.stringify(request);
    if (asked === this.answered) return;
    this.answered = '';
    const changes = Object.entries(request).map(([table, { where }]) => [table, [{ where }]] as const);
    await connection.request('monitor_cond_change', [MONITOR_ID, MONITOR_ID, Object.fromEntries(changes)], () => {
      if (asked === JSON.stringify(this.request(dialect))) this.answered = asked;
    });
  }

  private request(dialect: Dialect): Record<string, { columns: string[]; where: unknown[] }> {
    const present = [...this.tables].filter(([name]) => dialect.has(name));
    return Object.fromEntries(
      present.map(([name, table]) => [
        name,
        {
          columns: [...table.columns.keys()].filter((column) => dialect.has(name, column)),
          where: dialect.monitorConditions(name, this.conditions.get(name)),
        },
      ]),
    );
  }

  private apply(dialect: Dialect, transaction: string, updates: Updates, complete: boolean) {
    // If this throws halfway, the next connection starts from a complete snapshot.
    this.lastTransaction = ZERO_UUID;
    const changes = new Map<StoredTable, RowChange[]>();
    for (const [name, table] of this.tables) {
      const update = updates[name];
      if (!update && !complete) continue;
      const gone = complete ? [...table.retain(update ?? {})] : [];
      changes.set(table, [...gone, ...table.apply(update ?? {}, (column) => dialect.sendsDifference(name, column))]);
    }
    this.lastTransaction = transaction;
    return changes;
  }

  private notify(changes: Map<StoredTable, RowChange[]>): void {
    for (const [table, rows] of changes) {
      for (const listener of table.listeners) for (const change of rows) callListener(listener, change);
    }
  }
}

/** An error in one listener must not skip the others, nor close the connection. */
export function callListener<T>(listener: (event: T) => void, event: T): void {
  try {
    listener(event);
  } catch (err) {
    log.error({ err }, 'A listener failed');
  }
}
