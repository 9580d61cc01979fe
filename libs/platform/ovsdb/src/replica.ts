import { setImmediate as nextTick } from 'node:timers/promises';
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
type Notification = [monitor: unknown, transaction: string, updates: Updates];
type TableChange = readonly [StoredTable, RowChange];
type MonitorReply = [resumed: boolean, transaction: string, updates: Updates];

const MONITOR_ID = 'replica';
/** A snapshot that takes longer than this is applied in slices, so that probes and heartbeats are answered meanwhile. */
const SLICE_MS = 100;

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
    // Updates that arrive while the snapshot is being applied wait for it.
    let held: Notification[] | undefined = [];
    const update = ([, transaction, updates]: Notification) =>
      this.notify([...this.apply(dialect, transaction, updates, false)].filter((change) => change !== undefined));
    connection.onNotification('update3', (params: Notification) => (held ? held.push(params) : update(params)));
    const firstLoad = this.answered === undefined;
    const request = this.request(dialect);
    const asked = JSON.stringify(request);
    const since = asked === this.answered ? this.lastTransaction : ZERO_UUID;
    const params = [this.schema.name, MONITOR_ID, request, since];
    const load = async ([resumed, transaction, updates]: MonitorReply) => {
      const changes: TableChange[] = [];
      let until = performance.now() + SLICE_MS;
      for (const change of this.apply(dialect, transaction, updates, !resumed)) {
        if (change && !firstLoad) changes.push(change);
        if (performance.now() < until) continue;
        await nextTick();
        until = performance.now() + SLICE_MS;
      }
      this.answered = asked;
      onCurrent(resumed);
      this.notify(changes);
      for (const params of held ?? []) update(params);
      held = undefined;
    };
    let loading: Promise<void> | undefined;
    await connection.request('monitor_cond_since', params, (reply: MonitorReply) => void (loading = load(reply)));
    await loading;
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

  /** Yields each change, and nothing for each row of a snapshot that is unchanged, since comparing takes time too. */
  private *apply(
    dialect: Dialect,
    transaction: string,
    updates: Updates,
    complete: boolean,
  ): Generator<TableChange | undefined> {
    // If this throws halfway, the next connection starts from a complete snapshot.
    this.lastTransaction = ZERO_UUID;
    for (const [name, table] of this.tables) {
      const update = updates[name];
      if (!update && !complete) continue;
      const isDifference = (column: string) => dialect.sendsDifference(name, column);
      if (!complete) {
        for (const change of table.apply(update ?? {}, isDifference)) yield [table, change];
        continue;
      }
      for (const change of table.retain(update ?? {})) yield [table, change];
      for (const uuid of Object.keys(update ?? {})) {
        const [change] = table.apply({ [uuid]: update?.[uuid] ?? {} }, isDifference);
        yield change && [table, change];
      }
    }
    this.lastTransaction = transaction;
  }

  private notify(changes: readonly TableChange[]): void {
    for (const [table, rows] of Map.groupBy(changes, ([table]) => table)) {
      for (const listener of table.listeners) for (const [, change] of rows) callListener(listener, change);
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
