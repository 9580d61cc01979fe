import { grantedTo } from '@deuteron/domain/common';
import { SecurityGroupMemberRow, SecurityGroupRbacRow, SecurityGroupRow } from '@deuteron/model';
import { sql, type Sql, type Transaction } from '@deuteron/platform/database';
import { apiError, type Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { SecurityGroupNotFound } from '../errors.js';

const SecurityGroupConflict = apiError(
  409,
  'SecurityGroupConflict',
  (stateful: string, stateless: string) =>
    `A port cannot be in both stateful and stateless security groups, such as ${stateful} and ${stateless}.`,
);

function usableBy(projectId: string | null): Sql {
  return sql`(t.project_id = ${projectId} OR ${grantedTo({ projectId, seesAllProjects: false }, SecurityGroupRbacRow)})`;
}

/**
 * Which ports are in which groups. A joining port holds a shared lock on each group's row, and its foreign key carries
 * that to the other Galera nodes. So ports never wait for each other, but only for `holdOffJoins`.
 */
@Injectable()
export class Memberships {
  /** Refuses groups that a port of the project cannot be in. What it has found stays true until the commit. */
  async check(tx: Transaction, viewer: Viewer, projectId: string | null, groupIds: readonly string[]): Promise<void> {
    if (groupIds.length === 0) return;
    const usable = viewer.seesAllProjects ? sql`TRUE` : sql`${usableBy(projectId)} AND ${usableBy(viewer.projectId)}`;
    // Two statements, so that the RBAC entries are read after any wait for the lock.
    const [, groups] = await Promise.all([
      tx.rows(sql`SELECT stateful FROM securitygroups WHERE id IN (${groupIds}) LOCK IN SHARE MODE`),
      tx.rows<Pick<SecurityGroupRow, 'id' | 'stateful'>>(
        sql`SELECT id, stateful FROM securitygroups t WHERE id IN (${groupIds}) AND ${usable}`,
      ),
    ]);
    const missing = groupIds.filter((id) => !groups.some((group) => group.id === id));
    if (missing.length > 0) throw new SecurityGroupNotFound(missing.join(', '));

    const stateful = groups.find((group) => group.stateful);
    const stateless = groups.find((group) => !group.stateful);
    if (stateful && stateless) throw new SecurityGroupConflict(stateful.id, stateless.id);
  }

  /** One statement. The ports' rows must be inserted before it, which may be in the same round trip. */
  add(tx: Transaction, rows: readonly SecurityGroupMemberRow[]): Promise<void> {
    const distinct = new Map(rows.map((row) => [`${row.port_id} ${row.security_group_id}`, row]));
    return tx.insert(SecurityGroupMemberRow, [...distinct.values()]);
  }

  async replace(tx: Transaction, port_id: string, groupIds: readonly string[]): Promise<void> {
    const rows = groupIds.map((security_group_id) => ({ port_id, security_group_id }));
    await Promise.all([tx.delete(SecurityGroupMemberRow, { port_id }), this.add(tx, rows)]);
  }

  /** Waits for the ports that are joining the group, and keeps others out until the commit. */
  async holdOffJoins(tx: Transaction, groupId: string): Promise<void> {
    // Galera replicates only rows that change, so the row is changed and changed back.
    const flip = sql`UPDATE securitygroups SET stateful = NOT stateful WHERE id = ${groupId}`;
    await Promise.all([tx.execute(flip), tx.execute(flip)]);
  }
}
