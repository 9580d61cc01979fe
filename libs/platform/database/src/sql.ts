import { escape, escapeId } from 'mysql2';
import { afterFragment, withExactComparisons } from './exact-columns.js';

export type SqlScalar = string | number | bigint | boolean | null;
export type SqlValue = SqlScalar | Sql | readonly SqlValue[];

/** A piece of SQL in which every value is already escaped. Only this module makes one, so text stays text. */
class Sql {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  get text(): string {
    return this.#text;
  }
}
export type { Sql };

function render(value: SqlValue): string {
  if (value instanceof Sql) return value.text;
  if (typeof value === 'bigint') return value.toString();
  if (value === null || typeof value !== 'object') return escape(value);
  return value.length === 0 ? 'NULL' : value.map(render).join(', ');
}

/** An array becomes a comma-separated list, and an empty one NULL: `IN` then matches nothing, and so does `NOT IN`. */
export function sql(strings: TemplateStringsArray, ...values: readonly SqlValue[]): Sql {
  return new Sql(
    withExactComparisons(strings).reduce((text, part, index) => {
      const value = values[index - 1] ?? null;
      return text + render(value) + (value instanceof Sql ? afterFragment(value.text, part) : part);
    }),
  );
}

export function identifier(name: string): Sql {
  return new Sql(escapeId(name, true));
}

export function joined(parts: readonly Sql[], separator: Sql): Sql {
  return new Sql(parts.map((part) => part.text).join(separator.text));
}

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length === 0 ? sql`TRUE` : sql`(${joined(conditions, sql`) AND (`)})`;
}

export function anyOf(conditions: readonly Sql[]): Sql {
  return conditions.length === 0 ? sql`FALSE` : sql`((${joined(conditions, sql`) OR (`)}))`;
}

/**
 * Aggregates a text column, which holds no NUL, into one value for `scattered` to split. Quoting it as JSON would make
 * it so wide that MariaDB creates a temporary table on disk for every statement.
 */
export function gathered(column: Sql): Sql {
  return sql`GROUP_CONCAT(${column} SEPARATOR '\\0')`;
}

export function scattered(text: string | null): string[] {
  return text?.split('\0') ?? [];
}
