/** The one writer of the tables that attach policies to ports, networks, floating IPs and gateways. */
import { culprits, ownOrGranted } from '@deuteron/core/resources';
import { QosPolicyRbacRow } from '@deuteron/model';
import { anyOf, identifier, sql, type Session, type Sql, type Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { PolicyRemoveAuthorizationError, QosPolicyNotFound } from './errors.js';

function bearer(noun: string, table: string, bindings: string, column: string) {
  return { noun, table: identifier(table), bindings: identifier(bindings), column: identifier(column) };
}

const BEARERS = {
  port: bearer('port', 'ports', 'qos_port_policy_bindings', 'port_id'),
  network: bearer('network', 'networks', 'qos_network_policy_bindings', 'network_id'),
  floating_ip: bearer('floating IP', 'floatingips', 'qos_fip_policy_bindings', 'fip_id'),
  gateway: bearer('router', 'routers', 'qos_router_gw_policy_bindings', 'router_id'),
};

export type Bearer = keyof typeof BEARERS;

function visibleTo(viewer: Viewer): Sql {
  return viewer.seesAllProjects ? sql`TRUE` : anyOf(ownOrGranted(QosPolicyRbacRow)(viewer));
}

/** Requires policies that the viewer may see. Their rules and their sharing then stay as they are until the commit. */
export async function holdPolicies(tx: Transaction, viewer: Viewer, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const [, visible] = await Promise.all([
    tx.rows(sql`SELECT id FROM qos_policies WHERE id IN (${ids}) LOCK IN SHARE MODE`),
    tx.rows<{ id: string }>(sql`SELECT id FROM qos_policies t WHERE id IN (${ids}) AND ${visibleTo(viewer)}`),
  ]);
  const missing = ids.find((id) => !visible.some((policy) => policy.id === id));
  if (missing !== undefined) throw new QosPolicyNotFound(missing);
}

/** Attaches policies that are held to objects that have none. */
export async function attachPolicies(
  tx: Transaction,
  to: Bearer,
  objects: readonly { id: string; qos_policy_id?: string | null }[],
): Promise<void> {
  const { bindings, column } = BEARERS[to];
  const pairs = objects.flatMap(({ id, qos_policy_id }) => (qos_policy_id ? sql`(${id}, ${qos_policy_id})` : []));
  if (pairs.length > 0) await tx.execute(sql`INSERT INTO ${bindings} (${column}, policy_id) VALUES ${pairs}`);
}

/**
 * Gives an object a policy, or with null none, and resolves to whether that changed anything. A policy that an
 * administrator imposed stays on, unless the viewer may see it. The object must be new or revised.
 */
export async function changePolicy(
  tx: Transaction,
  viewer: Viewer,
  of: Bearer,
  id: string,
  qos_policy_id: string | null | undefined,
): Promise<boolean> {
  if (qos_policy_id === undefined) return false;
  const { bindings, column } = BEARERS[of];
  const current = await tx.row<{ id: string; visible: number | null }>(sql`
    SELECT t.id, ${visibleTo(viewer)} AS visible FROM ${bindings} JOIN qos_policies t ON t.id = policy_id
    WHERE ${column} = ${id}`);
  if ((current?.id ?? null) === qos_policy_id) return false;
  if (current && !current.visible) throw new PolicyRemoveAuthorizationError(current.id);
  if (qos_policy_id !== null) await holdPolicies(tx, viewer, [qos_policy_id]);
  await Promise.all([
    current && tx.execute(sql`DELETE FROM ${bindings} WHERE ${column} = ${id}`),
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
  const counts = exceptIn.length > 0 ? sql`u.project_id NOT IN (${exceptIn})` : sql`TRUE`;
  const named = await Promise.all(
    Object.values(BEARERS).map(async ({ noun, table, bindings, column }) => {
      const users = await session.rows<{ id: string; project_id: string | null }>(sql`
        SELECT u.id, u.project_id FROM ${bindings} b JOIN ${table} u ON u.id = b.${column}
        WHERE b.policy_id = ${policyId} AND ${counts}`);
      return users.length > 0 ? culprits(viewer, noun, users) : undefined;
    }),
  );
  return named.find((text) => text !== undefined);
}
