import {
  AliasedExpressionWrapper,
  isExpression,
  RawNode,
  type AliasableExpression,
  type AliasedExpression,
  type Expression,
  type SqlBool,
} from 'kysely';
import { escapeId } from 'mysql2';
import { compile, escapeValue } from './compiler.js';
import { EXACT_COLUMNS } from './exact-columns.js';

export type SqlScalar = string | number | bigint | boolean | null;
export type SqlValue = SqlScalar | Expression<unknown> | readonly SqlValue[];

/**
 * A piece of SQL in which every value is already escaped. Only this library makes one, so text stays text. It can
 * stand wherever the query builder takes an expression of type `Value`.
 */
class Sql<Value = unknown> implements AliasableExpression<Value> {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  get text(): string {
    return this.#text;
  }

  get expressionType(): Value | undefined {
    return undefined;
  }

  as<Alias extends string>(alias: Alias | Expression<unknown>): AliasedExpression<Value, Alias> {
    return new AliasedExpressionWrapper(this, alias);
  }

  toOperationNode(): RawNode {
    return RawNode.createWithSql(this.#text);
  }
}
export type { Sql };

export type Condition = Expression<SqlBool>;

export function verbatim<Value>(text: string): Sql<Value> {
  return new Sql(text);
}

function render(value: SqlValue): string {
  if (value instanceof Sql) return value.text;
  if (isExpression(value)) return `(${compile(value.toOperationNode())})`;
  if (!Array.isArray(value)) return escapeValue(value);
  return value.length === 0 ? 'NULL' : value.map(render).join(', ');
}

/** An array becomes a comma-separated list, and an empty one NULL: `IN` then matches nothing, and so does `NOT IN`. */
export function sql<Value = unknown>(strings: TemplateStringsArray, ...values: readonly SqlValue[]): Sql<Value> {
  return new Sql(strings.reduce((text, part, index) => text + render(values[index - 1] ?? null) + part));
}

/** Compiles an expression now, so that one which is kept in a constant costs nothing at each use. */
export function fragment<Value>(expression: Expression<Value>): Sql<Value> {
  return new Sql(render(expression));
}

export function identifier(name: string): Sql {
  return new Sql(escapeId(name, true));
}

/** `column IN (values)`, where `name` is the column's name, which says whether it is compared byte by byte. */
export function isAmong(column: Expression<unknown>, name: string, values: SqlValue): Sql<SqlBool> {
  return new Sql(`${render(column)} IN (${EXACT_COLUMNS.includes(name) ? 'BINARY ' : ''}${render(values)})`);
}

export function joined(parts: readonly Expression<unknown>[], separator: Sql): Sql {
  return new Sql(parts.map(render).join(separator.text));
}

export function allOf(conditions: readonly Expression<unknown>[]): Sql<SqlBool> {
  return conditions.length === 0 ? sql`TRUE` : sql`(${joined(conditions, sql`) AND (`)})`;
}

export function anyOf(conditions: readonly Expression<unknown>[]): Sql<SqlBool> {
  return conditions.length === 0 ? sql`FALSE` : sql`((${joined(conditions, sql`) OR (`)}))`;
}

/**
 * Aggregates a text column, which holds no NUL, into one value for `scattered` to split. Quoting it as JSON would make
 * it so wide that MariaDB creates a temporary table on disk for every statement.
 */
export function gathered(column: Expression<unknown>): Sql<string | null> {
  return sql`GROUP_CONCAT(${column} SEPARATOR '\\0')`;
}

export function scattered(text: string | null): string[] {
  return text?.split('\0') ?? [];
}

/** `UPDATE table`, for one statement during which foreign keys are not checked. Each server skips the other's comment. */
export function updateIgnoringForeignKeys(table: Sql): Sql {
  return new Sql(
    `/*M! SET STATEMENT foreign_key_checks = 0 FOR */ UPDATE /*+ SET_VAR(foreign_key_checks = OFF) */ ${table.text}`,
  );
}
