/** A policy never meets a port or a network with a rule that no driver takes there. */
import { culprits } from '@deuteron/core/resources';
import { selectFrom, type QosRule } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { enforces, OVN_QOS, serves, type Plugging, type QosDriver } from './drivers.js';
import { GuaranteeInUse, QosRuleNotSupported, QosRuleNotSupportedByNetwork } from './errors.js';

interface PortUnderPolicy extends Plugging {
  readonly id: string;
  readonly project_id: string | null;
  readonly device_owner: string;
}

/** Whether a port's traffic passes through Open vSwitch, or will once it is bound. */
export function passesSwitch(port: Plugging): boolean {
  return serves(OVN_QOS, port);
}

function unenforcedOn(drivers: readonly QosDriver[], rules: readonly QosRule[], port: Plugging): QosRule | undefined {
  return rules.find((rule) => !drivers.some((driver) => serves(driver, port) && enforces(driver, rule)));
}

/** `name` says which port it is, as the caller may know it. */
export function checkFitsPort(
  drivers: readonly QosDriver[],
  rules: readonly QosRule[],
  port: Plugging,
  name: string,
): void {
  const rule = unenforcedOn(drivers, rules, port);
  if (!rule) return;
  const reason = enforces(OVN_QOS, rule)
    ? `a ${port.vnic_type} port does not pass through Open vSwitch, and no other driver enforces it there`
    : 'OVN cannot enforce it';
  throw new QosRuleNotSupported(rule.type, name, reason);
}

/** No other driver takes a rule that OVN does not. */
export function checkFitsNetwork(rules: readonly QosRule[], name: string): void {
  const rule = rules.find((each) => !enforces(OVN_QOS, each));
  if (rule) throw new QosRuleNotSupportedByNetwork(rule.type, name);
}

export function checkFitsPorts(
  drivers: readonly QosDriver[],
  viewer: Viewer,
  rules: readonly QosRule[],
  ports: readonly PortUnderPolicy[],
): void {
  const unfit = ports.find((port) => unenforcedOn(drivers, rules, port));
  if (unfit) checkFitsPort(drivers, rules, unfit, culprits(viewer, 'port', [unfit]));
}

/** Nova made a server's allocation for the rules as they were. */
export function checkNoServerAmong(viewer: Viewer, ports: readonly PortUnderPolicy[]): void {
  const ofServers = ports.filter(({ device_owner }) => device_owner.startsWith('compute:'));
  if (ofServers.length > 0) throw new GuaranteeInUse(culprits(viewer, 'port', ofServers));
}

const portsWithBinding = () =>
  selectFrom('ports')
    .innerJoin('ml2_port_bindings as binding', (join) =>
      join.onRef('binding.port_id', '=', 'ports.id').on('binding.status', '=', 'ACTIVE'),
    )
    .leftJoin('qos_port_policy_bindings as own', 'own.port_id', 'ports.id')
    .select(['id', 'project_id', 'device_owner', 'vnic_type', 'vif_type']);

/** The ports of these networks that have no policy of their own. */
export async function inheritingPorts(session: Session, networkIds: readonly string[]): Promise<PortUnderPolicy[]> {
  if (networkIds.length === 0) return [];
  return session.rows(portsWithBinding().where('network_id', 'in', networkIds).where('own.policy_id', 'is', null));
}

export async function portsUnder(
  session: Session,
  policyId: string,
  networkIds: readonly string[],
): Promise<PortUnderPolicy[]> {
  return (
    await Promise.all([
      session.rows(portsWithBinding().where('own.policy_id', '=', policyId)),
      inheritingPorts(session, networkIds),
    ])
  ).flat();
}
