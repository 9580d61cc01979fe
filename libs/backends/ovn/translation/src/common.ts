import type { Context, Revised } from '@deuteron/backends/ovn/engine';
import { storedZoneHints } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { CloudOptions } from './options.js';

/** Finds the rows that belong to each object, in the order in which they were read. */
export function childrenBy<Row>(rows: readonly Row[], parentId: (row: Row) => string): (id: string) => Row[] {
  const groups = Map.groupBy(rows, parentId);
  return (id) => groups.get(id) ?? [];
}

export function revisionExternalId({ revision_number }: Pick<Revised, 'revision_number'>): Record<string, string> {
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
