/** What a group may be given. Each check locks what it has found. */
import { PortNotFound } from '@deuteron/core/ports';
import { Locks, PortRow, ROUTER_INTERFACE_OWNERS } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest, type Caller, type UpdateBody } from '@deuteron/platform/rest';
import { isUsableIn, isVisibleTo } from '../common.js';
import { FirewallPolicyRow, selectFrom } from '../entities.js';
import {
  FirewallGroupPortInUse,
  FirewallGroupPortInvalid,
  FirewallGroupPortNotSupported,
  FirewallPolicyConflict,
  FirewallPolicyNotFound,
  ReservedName,
} from '../errors.js';
import { DEFAULT_GROUP, type FirewallGroup, type firewallGroups } from './group.resource.js';

type Settings = UpdateBody<typeof firewallGroups>;

async function checkPolicies(
  tx: Transaction,
  caller: Caller,
  projectId: string | null,
  settings: Settings,
): Promise<void> {
  const ids = [settings.ingress_firewall_policy_id, settings.egress_firewall_policy_id].flatMap((id) => id ?? []);
  const policies = await tx.lock(Locks.exclusive(FirewallPolicyRow, ids), () =>
    tx.find(FirewallPolicyRow, { id: ids }),
  );
  for (const id of ids) {
    const policy = policies.find((each) => each.id === id);
    if (!policy || !isVisibleTo(caller, policy)) throw new FirewallPolicyNotFound(id);
    if (!isUsableIn(projectId, policy)) throw new FirewallPolicyConflict(id);
  }
}

/** The owner of a network may also filter the interfaces that other projects' routers have on it. */
async function checkNewPorts(tx: Transaction, caller: Caller, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const ports = await tx.lock(Locks.exclusive(PortRow, ids), () =>
    tx.rows(
      selectFrom('ports')
        .innerJoin('networks', 'networks.id', 'ports.network_id')
        .leftJoin('firewall_group_port_associations_v2', 'port_id', 'ports.id')
        .select([
          'ports.id',
          'ports.project_id',
          'networks.project_id as network_owner',
          'device_owner',
          'firewall_group_id',
        ])
        .where('ports.id', 'in', ids),
    ),
  );
  const byId = new Map(ports.map((port) => [port.id, port]));
  for (const id of ids) {
    const port = byId.get(id);
    if (!port || !(caller.seesAllProjects || [port.project_id, port.network_owner].includes(caller.projectId)))
      throw new PortNotFound(id);
    if (port.device_owner.startsWith('compute:')) throw new FirewallGroupPortNotSupported(id);
    if (!ROUTER_INTERFACE_OWNERS.includes(port.device_owner)) throw new FirewallGroupPortInvalid(id);
    if (port.firewall_group_id !== null) throw new FirewallGroupPortInUse(id);
  }
}

/** `current` is the group as it is, or only its project if it is new. */
export async function checkSettings(
  tx: Transaction,
  caller: Caller,
  current: Pick<FirewallGroup, 'project_id'> & Partial<FirewallGroup>,
  settings: Settings,
): Promise<void> {
  if (settings.admin_state_up === false && current.admin_state_up !== false)
    throw new BadRequest(
      "OVN's firewall cannot set admin_state_up to false: remove the group's ports to stop filtering, or its policies to drop everything.",
    );
  await checkPolicies(tx, caller, current.project_id, settings);
  const held = new Set(current.ports);
  await checkNewPorts(tx, caller, settings.ports?.filter((id) => !held.has(id)) ?? []);
  if (settings.name === DEFAULT_GROUP) throw new ReservedName(DEFAULT_GROUP);
}
