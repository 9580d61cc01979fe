import { culprits } from '@deuteron/core/resources';
import { selectFrom, type SiteConnectionRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { ApiErrorClass, Viewer } from '@deuteron/platform/rest';

export const CONNECTION = 'IPsec site connection';

/** Refuses when a connection names the object in one of these columns. */
export async function checkNoConnectionUses(
  session: Session,
  viewer: Viewer,
  id: string,
  InUse: ApiErrorClass<[id: string, users: string]>,
  ...columns: (keyof SiteConnectionRow & `${string}_id`)[]
): Promise<void> {
  const users = await session.rows(
    selectFrom('ipsec_site_connections')
      .select(['id', 'project_id'])
      .where((eb) => eb.or(columns.map((column) => eb(column, '=', id)))),
  );
  if (users.length > 0) throw new InUse(id, culprits(viewer, CONNECTION, users));
}
