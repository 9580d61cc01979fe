/** Floating IPs as the L3 agent sets them up, and which agent gets which. */
import type { L3Agent } from '@deuteron/backends/agents/routers';
import { selectFrom, storedBinding, storedObject, type FloatingIpRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';

type Shown = 'id' | 'project_id' | 'router_id' | 'status' | 'floating_ip_address' | 'floating_network_id';

export interface AgentFloatingIp extends Pick<FloatingIpRow, Shown | 'fixed_ip_address'> {
  port_id: string | null;
  qos_policy_id: string | null;
  fixed_ip_address_scope: string | null;
  /** These three are for distributed routers only. */
  host?: string;
  dest_host?: string | null;
  dvr_snat_bound?: true;
}

export interface PlacedFloatingIp {
  readonly floatingIp: AgentFloatingIp;
  /** The host of its port, or the empty string. */
  readonly host: string;
  readonly migratingTo: string | undefined;
}

/** The agent's name for the host of a floating IP that the SNAT host serves. */
const CENTRALIZED = 'FLOATING_IP_HOST_NEEDS_BINDING';

/** Those with port forwardings are included, and have no port. */
export async function readFloatingIps(session: Session, routerIds: readonly string[]): Promise<PlacedFloatingIp[]> {
  const rows = await session.rows(
    selectFrom('floatingips as f')
      .leftJoin('qos_fip_policy_bindings as qos', 'qos.fip_id', 'f.id')
      .leftJoin('ml2_port_bindings as binding', (join) =>
        join.onRef('binding.port_id', '=', 'f.fixed_port_id').on('binding.status', '=', 'ACTIVE'),
      )
      .leftJoin('ipallocations as ip', (join) =>
        join.onRef('ip.port_id', '=', 'f.fixed_port_id').onRef('ip.ip_address', '=', 'f.fixed_ip_address'),
      )
      .leftJoin('subnets as subnet', 'subnet.id', 'ip.subnet_id')
      .leftJoin('subnetpools as pool', 'pool.id', 'subnet.subnetpool_id')
      .select(['f.id', 'f.project_id', 'f.router_id', 'f.status', 'f.floating_ip_address', 'f.floating_network_id'])
      .select(['f.fixed_ip_address', 'f.fixed_port_id as port_id', 'qos.policy_id as qos_policy_id'])
      .select(['pool.address_scope_id as fixed_ip_address_scope', 'binding.profile'])
      .select(storedBinding('binding', 'host').as('host'))
      .where('f.router_id', 'in', routerIds)
      .orderBy('f.standard_attr_id'),
  );
  return rows.map(({ host, profile, ...floatingIp }) => {
    const { migrating_to } = storedObject(profile);
    return { floatingIp, host, migratingTo: typeof migrating_to === 'string' ? migrating_to : undefined };
  });
}

/**
 * A distributed router's floating IP is on the host of its port, and during a migration also on the destination. It is
 * on the SNAT host instead if the port is unbound, or on a host that does not reach the external network.
 */
export function distributedFloatingIp(
  { floatingIp, host, migratingTo }: PlacedFloatingIp,
  agent: L3Agent,
  agentOn: (host: string) => L3Agent | undefined,
): AgentFloatingIp | undefined {
  const [source, destination] = [agentOn(host), agentOn(migratingTo ?? '')];
  // The agent compares these names with its own, letter for letter.
  const onPortsHost = { ...floatingIp, host: source?.host ?? host, dest_host: destination?.host ?? null };
  const isLocal = agent.id === source?.id || agent.id === destination?.id;
  if (host !== '' && source?.mode !== 'dvr_no_external') return isLocal ? onPortsHost : undefined;
  // A host without external access needs it too, to send the port's traffic to the SNAT host.
  const isTold = agent.mode === 'dvr_snat' || (agent.mode === 'dvr_no_external' && (isLocal || host === ''));
  if (isTold) return { ...floatingIp, host: CENTRALIZED, dvr_snat_bound: true };
  return isLocal ? onPortsHost : undefined;
}
