import type { Context, Revised } from '@deuteron/backends/ovn/engine';
import { storedZoneHints } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { identifier, sql, type Sql } from '@deuteron/platform/database';
import { CloudOptions } from './options.js';

/** Brings `revision_number` into a query that has `table` under its own name. */
export function joinRevision(table: string): Sql {
  return sql`JOIN standardattributes ON standardattributes.id = ${identifier(table)}.standard_attr_id`;
}

/** Finds the rows that belong to each object, in the order in which they were read. */
export function childrenBy<Row>(rows: readonly Row[], parentId: (row: Row) => string): (id: string) => Row[] {
  const groups = Map.groupBy(rows, parentId);
  return (id) => groups.get(id) ?? [];
}

export function revisionMark({ revision_number }: Pick<Revised, 'revision_number'>): Record<string, string> {
  return { [ExternalId.revisionNumber]: String(revision_number) };
}

/** `hints` is the JSON of an `availability_zone_hints` column. */
export function zonesOf(hints: string | null, { config }: Context): string[] {
  const own = storedZoneHints(hints);
  return own.length > 0 ? own.sort() : config.get(CloudOptions).default_availability_zones;
}

/** For comparing lists whose order upstream leaves to chance. */
export function inAnyOrder(separator: string): (text: string) => string {
  return (text) => text.split(separator).sort().join(separator);
}
