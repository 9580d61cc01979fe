/** A policy never meets a port or a network with a rule that no driver takes there. */
import type { Backends } from '@deuteron/core/backends';
import { culprits } from '@deuteron/core/resources';
import { selectFrom, type QosRule } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { anyEnforces, driversServing, type Plugging } from './drivers.js';
import { GuaranteeInUse, QosRuleNotSupported, QosRuleNotSupportedByNetwork } from './errors.js';

interface PortUnderPolicy extends Plugging {
  readonly id: string;
  readonly project_id: string | null;
  readonly device_owner: string;
}

function unenforcedOn(backends: Backends, rules: readonly QosRule[], port: Plugging): QosRule | undefined {
  const drivers = driversServing(backends, port);
  return rules.find((rule) => !anyEnforces(drivers, rule));
}

/** `name` says which port it is, as the caller may know it. */
export function checkFitsPort(backends: Backends, rules: readonly QosRule[], port: Plugging, name: string): void {
  const rule = unenforcedOn(backends, rules, port);
  if (!rule) return;
  const reason = anyEnforces(backends.drivers, rule)
    ? `no mechanism driver enforces it on a ${port.vnic_type} port`
    : 'no mechanism driver can enforce it';
  throw new QosRuleNotSupported(rule.type, name, reason);
}

export function checkFitsNetwork(backends: Backends, rules: readonly QosRule[], name: string): void {
  const rule = rules.find((each) => !anyEnforces(backends.drivers, each));
  if (rule) throw new QosRuleNotSupportedByNetwork(rule.type, name);
}

export function checkFitsPorts(
  backends: Backends,
  viewer: Viewer,
  rules: readonly QosRule[],
  ports: readonly PortUnderPolicy[],
): void {
  const unfit = ports.find((port) => unenforcedOn(backends, rules, port));
  if (unfit) checkFitsPort(backends, rules, unfit, culprits(viewer, 'port', [unfit]));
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
    .leftJoin('ml2_port_binding_levels as level', (join) =>
      join.onRef('level.port_id', '=', 'ports.id').onRef('level.host', '=', 'binding.host').on('level.level', '=', 0),
    )
    .select(['id', 'project_id', 'device_owner', 'vnic_type', 'vif_type', 'driver']);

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
