import { culprits } from '@deuteron/core/resources';
import type { SiteConnectionRow } from '@deuteron/model';
import { anyOf, identifier, sql, type Session } from '@deuteron/platform/database';
import type { ApiErrorClass, Viewer } from '@deuteron/platform/rest';

export const CONNECTION = 'IPsec site connection';

/** Refuses when a connection names the object in one of these columns. */
export async function checkNoConnectionUses(
  session: Session,
  viewer: Viewer,
  id: string,
  InUse: ApiErrorClass<[id: string, users: string]>,
  ...columns: (keyof SiteConnectionRow)[]
): Promise<void> {
  const users = await session.rows<Pick<SiteConnectionRow, 'id' | 'project_id'>>(sql`
    SELECT id, project_id FROM ipsec_site_connections
    WHERE ${anyOf(columns.map((column) => sql`${identifier(column)} = ${id}`))}`);
  if (users.length > 0) throw new InUse(id, culprits(viewer, CONNECTION, users));
}
