import { ownOrGranted, type RbacRow } from '@deuteron/core/resources';
import {
  AddressGroupRbacRow,
  AddressGroupRow,
  Locks,
  SecurityGroupRbacRow,
  SecurityGroupRow,
  selectFrom,
} from '@deuteron/model';
import {
  allOf,
  anyOf,
  precompiled,
  type Entity,
  type Sql,
  type SqlList,
  type Transaction,
  type TypedQuery,
} from '@deuteron/platform/database';
import type { ApiErrorClass, Viewer } from '@deuteron/platform/rest';
import type { SqlBool } from 'kysely';
import { AddressGroupNotFound, SecurityGroupNotFound } from './errors.js';

/** Resolves to the objects, or fails as not found unless both the viewer and the project may use all of them. */
type Use<Row> = (tx: Transaction, viewer: Viewer, projectId: string | null, ids: readonly string[]) => Promise<Row[]>;

/**
 * Whoever is about to refer to an object holds a shared lock on its row, and the foreign key carries that to the other
 * Galera nodes. So they never wait for each other, but only for `Locks.noNewReferences`.
 */
function use<Row extends { id: string }>(
  entity: Entity<Row>,
  rbac: Entity<RbacRow>,
  query: (ids: readonly string[], usable: Sql<SqlBool>) => TypedQuery<Row>,
  NotFound: ApiErrorClass<[id: string]>,
): Use<Row> {
  return async (tx, viewer, projectId, ids) => {
    if (ids.length === 0) return [];
    const users = viewer.seesAllProjects ? [] : [...new Set([projectId, viewer.projectId])];
    const usable = allOf(users.map((id) => anyOf(ownOrGranted(rbac)({ projectId: id }))));
    const rows = await tx.lock(Locks.reference(entity, ids), () => tx.rows(query(ids, usable)));
    const found = new Set(rows.map(({ id }) => id));
    const missing = ids.find((id) => !found.has(id));
    if (missing !== undefined) throw new NotFound(missing);
    return rows;
  };
}

const securityGroupsAmong = precompiled((ids: SqlList<string>, usable: Sql<SqlBool>) =>
  selectFrom('securitygroups as t').selectAll().where('id', 'in', ids).where(usable),
);
const addressGroupsAmong = precompiled((ids: SqlList<string>, usable: Sql<SqlBool>) =>
  selectFrom('address_groups as t').selectAll().where('id', 'in', ids).where(usable),
);

export const useSecurityGroups = use(
  SecurityGroupRow,
  SecurityGroupRbacRow,
  securityGroupsAmong,
  SecurityGroupNotFound,
);
export const useAddressGroups = use(AddressGroupRow, AddressGroupRbacRow, addressGroupsAmong, AddressGroupNotFound);
