import { randomUUID } from 'node:crypto';
import type { Flag } from '@deuteron/model';
import { nameOf, sql, type Entity, type Sql, type Transaction } from '@deuteron/platform/database';
import type { Expression } from 'kysely';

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

/** A viewer, or what stands for one in a query that is compiled once. */
interface InProject {
  readonly projectId: string | null | Sql<string | null>;
}

/** Whether the row of the table `t` belongs to the viewer's project. */
export function ownedBy({ projectId }: InProject): Sql<Flag> {
  return sql`t.project_id = BINARY ${projectId}`;
}

/** Whether an RBAC entry with one of the actions gives the viewer's project the object, by default the row of `t`. */
export function grantedTo(
  { projectId }: InProject,
  rbac: Entity<RbacRow>,
  objectId: Expression<string | null> = sql`t.id`,
  actions = [SHARED],
): Sql<Flag> {
  return sql`EXISTS (SELECT 1 FROM ${nameOf(rbac)} AS rbac WHERE rbac.object_id = ${objectId}
    AND rbac.action IN (BINARY ${actions}) AND rbac.target_project IN (BINARY ${[EVERY_PROJECT, projectId]}))`;
}

/** The `visible` of a listing whose objects can be shared. */
export function ownOrGranted(rbac: Entity<RbacRow>, actions = [SHARED]): (viewer: InProject) => Sql<Flag>[] {
  return (viewer) => [ownedBy(viewer), grantedTo(viewer, rbac, sql`t.id`, actions)];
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
