/** What OVN can enforce, and where. A policy never meets a port or a network that would ignore one of its rules. */
import { culprits } from '@deuteron/domain/common';
import { HAS_SRIOV_AGENTS, type QosRule, type QosRuleType } from '@deuteron/model';
import { sql, type Session, type Sql } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { GuaranteeInUse, QosRuleNotSupported, QosRuleNotSupportedByNetwork } from './errors.js';

export const ENFORCED_TYPES: readonly QosRuleType[] = ['bandwidth_limit', 'dscp_marking', 'minimum_bandwidth'];

const SWITCHED_VIFS = ['ovs', 'vhostuser'];
const UNPLUGGED_VIFS = ['unbound', 'binding_failed'];

export interface Plugging {
  readonly vnic_type: string;
  readonly vif_type: string;
  /** 1 if the cloud has SR-IOV agents. */
  readonly sriov?: number;
}

interface PortUnderPolicy extends Plugging {
  readonly id: string;
  readonly project_id: string | null;
  readonly device_owner: string;
}

/** Whether a port's traffic passes through Open vSwitch, or will once it is bound. */
export function passesSwitch({ vnic_type, vif_type }: Plugging): boolean {
  return UNPLUGGED_VIFS.includes(vif_type) ? vnic_type === 'normal' : SWITCHED_VIFS.includes(vif_type);
}

/** Whether an SR-IOV agent sets up the port's virtual function, or will once it is bound. */
function hasSriovAgent({ vnic_type, vif_type, sriov }: Plugging): boolean {
  if (!UNPLUGGED_VIFS.includes(vif_type)) return vif_type === 'hw_veb';
  return sriov === 1 && ['direct', 'macvtap'].includes(vnic_type);
}

function cardEnforces(rule: QosRule): boolean {
  return rule.type === 'minimum_bandwidth' || (rule.type === 'bandwidth_limit' && rule.direction === 'egress');
}

function unenforced(rules: readonly QosRule[]): QosRule | undefined {
  return rules.find(({ type }) => !ENFORCED_TYPES.includes(type));
}

/** `name` says which port it is, as the caller may know it. */
export function checkFitsPort(rules: readonly QosRule[], port: Plugging, name: string): void {
  const rule = unenforced(rules);
  if (rule) throw new QosRuleNotSupported(rule.type, name, 'OVN cannot enforce it');
  const needsSwitch = rules.find((each) => !(hasSriovAgent(port) && cardEnforces(each)));
  if (needsSwitch && !passesSwitch(port))
    throw new QosRuleNotSupported(
      needsSwitch.type,
      name,
      `a ${port.vnic_type} port does not pass through Open vSwitch`,
    );
}

export function checkFitsNetwork(rules: readonly QosRule[], name: string): void {
  const rule = unenforced(rules);
  if (rule) throw new QosRuleNotSupportedByNetwork(rule.type, name);
}

export function checkFitsPorts(viewer: Viewer, rules: readonly QosRule[], ports: readonly PortUnderPolicy[]): void {
  const bypassing = ports.filter((port) => !passesSwitch(port));
  const hardest = bypassing.find((port) => !hasSriovAgent(port)) ?? bypassing[0] ?? ports[0];
  if (hardest) checkFitsPort(rules, hardest, culprits(viewer, 'port', [hardest]));
}

/** Nova made a server's allocation for the rules as they were. */
export function checkNoServerAmong(viewer: Viewer, ports: readonly PortUnderPolicy[]): void {
  const ofServers = ports.filter(({ device_owner }) => device_owner.startsWith('compute:'));
  if (ofServers.length > 0) throw new GuaranteeInUse(culprits(viewer, 'port', ofServers));
}

function portsWhere(session: Session, condition: Sql): Promise<PortUnderPolicy[]> {
  return session.rows(sql`
    SELECT id, project_id, device_owner, vnic_type, vif_type, ${HAS_SRIOV_AGENTS} AS sriov FROM ports
    JOIN ml2_port_bindings binding ON binding.port_id = ports.id AND binding.status = 'ACTIVE'
    LEFT JOIN qos_port_policy_bindings own ON own.port_id = ports.id WHERE ${condition}`);
}

/** The ports of these networks that have no policy of their own. */
export async function heirsOf(session: Session, networkIds: readonly string[]): Promise<PortUnderPolicy[]> {
  return networkIds.length > 0 ? portsWhere(session, sql`network_id IN (${networkIds}) AND own.policy_id IS NULL`) : [];
}

export async function portsUnder(
  session: Session,
  policyId: string,
  networkIds: readonly string[],
): Promise<PortUnderPolicy[]> {
  return (
    await Promise.all([portsWhere(session, sql`own.policy_id = ${policyId}`), heirsOf(session, networkIds)])
  ).flat();
}
