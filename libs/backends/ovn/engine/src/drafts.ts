import type { Datum } from '@deuteron/platform/ovsdb';
import type { Ownership } from './catalog.js';
import type { Content } from './compare.js';
import { Ref, SomeEntries, type Draft } from './rows.js';

type PlainMap = Readonly<Record<string, unknown>>;

function isMap(value: unknown): value is PlainMap {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function identityOf({ rows, values, parents }: Draft): string {
  return rows.identityOf(values, parents[0]?.ref.identity);
}

/** The rows that a draft refers to or is held by. */
export function refsOf({ values, parents }: Draft): Ref[] {
  return [
    ...Object.values(values)
      .flat()
      .filter((value) => value instanceof Ref),
    ...parents.map(({ ref }) => ref),
  ];
}

function amend(draft: Draft, amendment: Draft): Draft {
  const values = { ...draft.values };
  for (const [column, value] of Object.entries(amendment.values)) {
    const base = values[column];
    values[column] = isMap(base) && isMap(value) ? { ...base, ...value } : value;
  }
  return { ...draft, values, parents: [...draft.parents, ...amendment.parents] };
}

/** Folds one object's amendments into the rows that they amend. */
export function applyAmendments(drafts: readonly Draft[]): Draft[] {
  const amendments = drafts.filter(({ amends }) => amends);
  return drafts
    .filter(({ amends }) => !amends)
    .map((draft) =>
      amendments
        .filter((each) => each.rows === draft.rows && identityOf(each) === identityOf(draft))
        .reduce(amend, draft),
    );
}

/** A draft's values in the replica's form. Writing what is not owned is refused, as it would never be repaired or removed. */
export function contentOf(
  { rows, values }: Draft,
  { columns, mapKeys }: Ownership,
  resolve: (ref: Ref) => string,
): Content {
  const content: Record<string, Datum | SomeEntries> = {};
  for (const [column, value] of Object.entries(values)) {
    if (value === undefined) continue;
    const entries = isMap(value) ? Object.entries(value).filter(([, entry]) => entry !== undefined) : undefined;
    if (!columns.has(column)) {
      const stray = entries ? entries.find(([key]) => !mapKeys.get(column)?.has(key)) : [''];
      if (stray)
        throw new TypeError(`the translation writes ${rows.table} ${column} ${stray[0]}, which it does not own`);
    }
    if (value instanceof Ref) content[column] = resolve(value);
    else if (value instanceof SomeEntries) content[column] = value;
    else if (entries) content[column] = Object.fromEntries(entries) as Datum;
    else
      content[column] = (
        Array.isArray(value)
          ? new Set(value.map((member: unknown) => (member instanceof Ref ? resolve(member) : member)))
          : value
      ) as Datum;
  }
  return content;
}
