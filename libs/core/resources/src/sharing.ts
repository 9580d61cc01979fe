import { randomUUID } from 'node:crypto';
import { nameOf, sql, type Entity, type Sql, type Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';

/** A row of any of the RBAC tables, which all have these columns. */
export interface RbacRow {
  id: string;
  project_id: string | null;
  object_id: string;
  target_project: string;
  action: string;
}

export const SHARED = 'access_as_shared';
export const EXTERNAL = 'access_as_external';
export const EVERY_PROJECT = '*';

/** Whether an RBAC entry with one of the actions gives the viewer's project the object. */
export function grantedTo(viewer: Viewer, rbac: Entity<RbacRow>, objectId = sql`t.id`, actions = [SHARED]): Sql {
  return sql`EXISTS (SELECT 1 FROM ${nameOf(rbac)} rbac WHERE rbac.object_id = ${objectId}
    AND rbac.action IN (${actions}) AND rbac.target_project IN (${[EVERY_PROJECT, viewer.projectId]}))`;
}

/** The `visible` of a listing whose objects can be shared. */
export function ownOrGranted(rbac: Entity<RbacRow>, actions = [SHARED]): (viewer: Viewer) => Sql[] {
  return (viewer) => [sql`t.project_id = ${viewer.projectId}`, grantedTo(viewer, rbac, sql`t.id`, actions)];
}

/** Adds or removes the entry for every project, which is how `shared` and `router:external` are stored. */
export async function grantToEveryone(
  tx: Transaction,
  rbac: Entity<RbacRow>,
  object: { id: string; project_id: string | null },
  granted: boolean,
  action = SHARED,
): Promise<void> {
  const entry = { object_id: object.id, target_project: EVERY_PROJECT, action };
  if (!granted) await tx.delete(rbac, entry);
  else if (!(await tx.findOne(rbac, entry)))
    await tx.insert(rbac, [{ ...entry, id: randomUUID(), project_id: object.project_id }]);
}
