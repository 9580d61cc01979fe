import { grantedTo, type RbacRow } from '@deuteron/core/resources';
import { AddressGroupRbacRow, AddressGroupRow, SecurityGroupRbacRow, SecurityGroupRow } from '@deuteron/model';
import { allOf, nameOf, sql, type Entity, type Transaction } from '@deuteron/platform/database';
import type { ApiErrorClass, Viewer } from '@deuteron/platform/rest';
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
  NotFound: ApiErrorClass<[id: string]>,
): Use<Row> {
  return async (tx, viewer, projectId, ids) => {
    if (ids.length === 0) return [];
    const users = viewer.seesAllProjects ? [] : [...new Set([projectId, viewer.projectId])];
    const usable = users.map((id) => sql`t.project_id = ${id} OR ${grantedTo({ ...viewer, projectId: id }, rbac)}`);
    // Two statements, so that the RBAC entries are read after any wait for the lock.
    const [, rows] = await Promise.all([
      tx.rows(sql`SELECT name FROM ${nameOf(entity)} WHERE id IN (${ids}) LOCK IN SHARE MODE`),
      tx.rows<Row>(sql`SELECT * FROM ${nameOf(entity)} t WHERE id IN (${ids}) AND ${allOf(usable)}`),
    ]);
    const found = new Set(rows.map(({ id }) => id));
    const missing = ids.find((id) => !found.has(id));
    if (missing !== undefined) throw new NotFound(missing);
    return rows;
  };
}

export const useSecurityGroups = use(SecurityGroupRow, SecurityGroupRbacRow, SecurityGroupNotFound);
export const useAddressGroups = use(AddressGroupRow, AddressGroupRbacRow, AddressGroupNotFound);
