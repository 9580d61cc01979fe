/** Keeps logs and their ACLs in step with the groups and ports that the logs name. */
import {
  deleteObjects,
  LOGGING_ID,
  LogRow,
  recordChange,
  recordChangeWithDependents,
  SecurityGroupMemberRow,
  selectFrom,
  tellAgents,
} from '@deuteron/model';
import type { Transaction, Where } from '@deuteron/platform/database';

type Scope = Pick<LogRow, 'resource_id' | 'target_id'>;

export function isCloudWide({ resource_id, target_id }: Scope): boolean {
  return resource_id === null && target_id === null;
}

/** Has the meters and the ACLs that the logs cover translated again, and the agents told of the logs. */
export async function syncCovered(tx: Transaction, logs: readonly (Scope & { id: string })[]): Promise<void> {
  for (const { id } of logs) tellAgents(tx, { event: 'log_changed', about: id });
  const portIds = logs.flatMap(({ resource_id, target_id }) => (resource_id === null ? (target_id ?? []) : []));
  const memberships = await tx.find(SecurityGroupMemberRow, { port_id: portIds });
  (logs.some(isCloudWide) ? recordChangeWithDependents : recordChange)(tx, 'logging', [LOGGING_ID]);
  recordChangeWithDependents(tx, 'security_group', [
    ...logs.flatMap(({ resource_id }) => resource_id ?? []),
    ...memberships.map(({ security_group_id }) => security_group_id),
  ]);
}

/** A log of a port follows the port from group to group. Call this before the port's memberships change. */
export async function syncCoveredOnMove(tx: Transaction, portId: string, joined: readonly string[]): Promise<void> {
  const logged = await tx.rows(
    selectFrom('logs')
      .leftJoin('securitygroupportbindings', 'port_id', 'target_id')
      .select('security_group_id as id')
      .where('target_id', '=', portId)
      .where('resource_id', 'is', null),
  );
  if (logged.length > 0)
    recordChangeWithDependents(tx, 'security_group', [...joined, ...logged.flatMap(({ id }) => id ?? [])]);
}

/** Logs have no foreign keys, so this precedes the deletion of the group or the ports that they name. */
export async function deleteLogs(tx: Transaction, where: Where<LogRow>): Promise<void> {
  const logs = await tx.find(LogRow, where);
  if (logs.length === 0) return;
  const ids = logs.map(({ id }) => id);
  await Promise.all([syncCovered(tx, logs), deleteObjects(tx, LogRow, ids)]);
}
