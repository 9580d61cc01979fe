import { encodeDatum, isUuid, shapeOf, type WireDatum } from './datum.js';
import type { Clause, Columns, Operation } from './operations.js';
import type { RawSchema, Tables } from './schema.js';

/** Keeps an operation's place in a transaction, so that results line up. */
const NOTHING = { op: 'comment', comment: '' };

/** Speaks to one server, whose schema may be older than ours: what it lacks is left out of monitors and writes. */
export class Dialect {
  constructor(
    private readonly ours: Tables,
    private readonly theirs: RawSchema,
  ) {}

  get version(): string {
    return this.theirs.version;
  }

  has(table: string, column?: string): boolean {
    const columns = this.theirs.tables[table]?.columns;
    return columns !== undefined && (column === undefined || column === '_uuid' || column in columns);
  }

  /** An update carries the difference for a column that can hold several values, and the new value for any other. */
  sendsDifference(table: string, column: string): boolean {
    const type = this.theirs.tables[table]?.columns[column]?.type;
    return typeof type === 'object' && (type.max ?? 1) !== 1;
  }

  /** A monitor's conditions are alternatives. The server would read an empty list as "every row". */
  monitorConditions(table: string, anyOf: readonly Clause[] | undefined): unknown[] {
    if (!anyOf) return [true];
    const known = this.known(table, anyOf);
    return known.length > 0 ? this.clauses(table, known) : [false];
  }

  operation(operation: Operation): object {
    const { op, table } = operation;
    if (!this.has(table)) return NOTHING;
    if (op === 'insert') {
      const identity = isUuid(operation.uuid) ? 'uuid' : 'uuid-name';
      return { op, table, row: this.row(table, operation.row), [identity]: operation.uuid };
    }
    // Leaving a condition out would select more rows, so one on a missing column is left for the server to refuse.
    const where = this.clauses(
      table,
      typeof operation.where === 'string' ? [['_uuid', '==', operation.where]] : operation.where,
    );
    switch (op) {
      case 'update':
        return { op, table, where, row: this.row(table, operation.row) };
      case 'mutate':
        return { op, table, where, mutations: this.clauses(table, this.known(table, operation.mutations)) };
      case 'delete':
        return { op, table, where };
      case 'wait': {
        const row = operation.row && this.row(table, operation.row);
        const expected = row ? { columns: Object.keys(row), rows: [row] } : { columns: ['_uuid'], rows: [] };
        return { op, table, where, timeout: 0, until: operation.until, ...expected };
      }
    }
  }

  private known(table: string, clauses: readonly Clause[]): Clause[] {
    return clauses.filter(([column]) => this.has(table, column));
  }

  private clauses(table: string, clauses: readonly Clause[]): Clause[] {
    return clauses.map(([column, operator, value]) => [column, operator, this.datum(table, column, value)]);
  }

  private row(table: string, columns: Columns): Record<string, WireDatum> {
    const row: Record<string, WireDatum> = {};
    for (const [column, value] of Object.entries(columns)) {
      if (value === undefined) continue;
      const datum = this.datum(table, column, value);
      if (this.has(table, column)) row[column] = datum;
    }
    return row;
  }

  private datum(table: string, column: string, value: unknown): WireDatum {
    const type = column === '_uuid' ? 'uuid' : this.ours[table]?.[column];
    if (!type) throw new TypeError(`${this.theirs.name} has no column ${table}.${column}`);
    return encodeDatum(shapeOf(type), value);
  }
}
