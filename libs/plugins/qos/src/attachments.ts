/** The one writer of the tables that attach policies to ports, networks, floating IPs and gateways. */
import type { Users } from '@deuteron/core/extensions';
import { culprits, ownOrGranted } from '@deuteron/core/resources';
import { deleteFrom, insertInto, Locks, QosPolicyRbacRow, QosPolicyRow, selectFrom } from '@deuteron/model';
import { anyOf, sql, type Session, type Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { PolicyRemoveAuthorizationError, QosPolicyNotFound } from './errors.js';

/** What a policy can be attached to: the objects' table, and the table and column that pair one with a policy. */
const TARGETS = {
  network: { noun: 'network', table: 'networks', bindings: 'qos_network_policy_bindings', column: 'network_id' },
  port: { noun: 'port', table: 'ports', bindings: 'qos_port_policy_bindings', column: 'port_id' },
  floating_ip: { noun: 'floating IP', table: 'floatingips', bindings: 'qos_fip_policy_bindings', column: 'fip_id' },
  gateway: { noun: 'router', table: 'routers', bindings: 'qos_router_gw_policy_bindings', column: 'router_id' },
} as const;

export type PolicyTarget = keyof typeof TARGETS;

export const POLICY_USERS: readonly Users[] = Object.values(TARGETS).map(({ noun, table, bindings, column }) => ({
  noun,
  of: (policyId) =>
    selectFrom(table)
      .select(['id', 'project_id'])
      .where('id', 'in', selectFrom(bindings).select(column).where('policy_id', '=', policyId)),
}));

function visibleTo(viewer: Viewer) {
  return viewer.seesAllProjects ? sql<boolean>`TRUE` : anyOf(ownOrGranted(QosPolicyRbacRow)(viewer));
}

/** Requires policies that the viewer may see. Their rules and their sharing then stay as they are until the commit. */
export async function referencePolicies(tx: Transaction, viewer: Viewer, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const visible = await tx.lock(Locks.reference(QosPolicyRow, ids), () =>
    tx.rows(selectFrom('qos_policies as t').select('id').where('id', 'in', ids).where(visibleTo(viewer))),
  );
  const missing = ids.find((id) => !visible.some((policy) => policy.id === id));
  if (missing !== undefined) throw new QosPolicyNotFound(missing);
}

/** Attaches policies, after `referencePolicies`, to objects that have none. */
export async function attachPolicies(
  tx: Transaction,
  to: PolicyTarget,
  objects: readonly { id: string; qos_policy_id?: string | null }[],
): Promise<void> {
  const { bindings, column } = TARGETS[to];
  const pairs = objects.flatMap(({ id, qos_policy_id }) =>
    qos_policy_id ? { [column]: id, policy_id: qos_policy_id } : [],
  );
  if (pairs.length > 0) await tx.execute(insertInto(bindings).values(pairs));
}

/**
 * Gives an object a policy, or with null none, and resolves to whether that changed anything. A policy that an
 * administrator imposed stays on, unless the viewer may see it. The object must be new or revised.
 */
export async function changePolicy(
  tx: Transaction,
  viewer: Viewer,
  of: PolicyTarget,
  id: string,
  qos_policy_id: string | null | undefined,
): Promise<boolean> {
  if (qos_policy_id === undefined) return false;
  const { bindings, column } = TARGETS[of];
  const current = await tx.row(
    selectFrom(bindings)
      .innerJoin('qos_policies as t', 't.id', 'policy_id')
      .select(['t.id', visibleTo(viewer).as('visible')])
      .where(column, '=', id),
  );
  if ((current?.id ?? null) === qos_policy_id) return false;
  if (current && !current.visible) throw new PolicyRemoveAuthorizationError(current.id);
  if (qos_policy_id !== null) await referencePolicies(tx, viewer, [qos_policy_id]);
  // The statements are sent in this order, so the old row is gone before the new one is inserted.
  await Promise.all([
    current && tx.execute(deleteFrom(bindings).where(column, '=', id)),
    attachPolicies(tx, of, [{ id, qos_policy_id }]),
  ]);
  return true;
}

/** Names some of the objects that a policy is attached to, if there are any outside the projects given. */
export async function someUsersOf(
  session: Session,
  viewer: Viewer,
  policyId: string,
  exceptIn: readonly string[] = [],
): Promise<string | undefined> {
  const named = await Promise.all(
    POLICY_USERS.map(async ({ noun, of }) => {
      const users = await session.rows(
        selectFrom(of(policyId).as('u'))
          .select(['id', 'project_id'])
          .$if(exceptIn.length > 0, (query) => query.where('project_id', 'not in', exceptIn)),
      );
      return users.length > 0 ? culprits(viewer, noun, users) : undefined;
    }),
  );
  return named.find((text) => text !== undefined);
}
