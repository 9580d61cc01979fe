import { Hooks } from '@deuteron/core/extensions';
import { SecurityGroupMemberRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { apiError, type Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { useSecurityGroups } from '../references.js';
import { SecurityGroupHooks } from './security-group-hooks.js';

const SecurityGroupConflict = apiError(
  409,
  'SecurityGroupConflict',
  (stateful: string, stateless: string) =>
    `A port cannot be in both stateful and stateless security groups, such as ${stateful} and ${stateless}.`,
);

/** Which ports are in which groups. */
@Injectable()
export class Memberships {
  constructor(private readonly hooks: Hooks) {}

  /** Refuses groups that a port of the project cannot be in. What it has found stays true until the commit. */
  async check(tx: Transaction, viewer: Viewer, projectId: string | null, groupIds: readonly string[]): Promise<void> {
    const groups = await useSecurityGroups(tx, viewer, projectId, groupIds);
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
    // These are sent in order: the former groups are read, deleted, and then replaced.
    await Promise.all([
      this.hooks.together(SecurityGroupHooks, (hooks) => hooks.onPortMove?.(tx, port_id, groupIds)),
      tx.delete(SecurityGroupMemberRow, { port_id }),
      this.add(tx, rows),
    ]);
  }
}
