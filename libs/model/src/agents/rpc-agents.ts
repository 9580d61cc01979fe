/** What the rest of the cloud knows of Neutron's own DHCP and SR-IOV agents, and of the service that serves them. */
import { sql, type Sql, type Transaction } from '@deuteron/platform/database';

export const RpcAgentType = {
  dhcp: 'DHCP agent',
  l3: 'L3 agent',
  sriov: 'NIC Switch agent',
  baremetal: 'Baremetal Node',
} as const;

/** The provisioning blocks that keep a port from turning ACTIVE: until it is plugged, and until it can get a lease. */
export const PortBlock = { wiring: 'L2', dhcp: 'DHCP' } as const;

/** A lease that elects nobody: other services record changes for the agents until it expires. */
const SERVED = 'rpc-agents-served';
const SERVED_SECONDS = 300;

/** Holds while an rpc-server has agents to look after, and long enough afterwards to span its restart. */
export const RPC_AGENTS_SERVED = sql<0 | 1>`
  EXISTS (SELECT 1 FROM deuteron_leases WHERE name = ${SERVED} AND expires_at > NOW(6))`;

export async function renewRpcAgentsServed(tx: Pick<Transaction, 'execute'>): Promise<void> {
  await tx.execute(sql`
    INSERT INTO deuteron_leases (name, holder, term, expires_at)
    VALUES (${SERVED}, '', 0, NOW(6) + INTERVAL ${SERVED_SECONDS} SECOND)
    ON DUPLICATE KEY UPDATE expires_at = VALUES(expires_at)`);
}

/** A condition on a row of `agents`. */
export function reportedWithin(seconds: number): Sql<0 | 1> {
  return sql`agents.heartbeat_timestamp >= UTC_TIMESTAMP() - INTERVAL ${seconds} SECOND`;
}

/** A condition on a row of `ports`: a working DHCP agent that meets `serves` could give it a lease. */
function leasable(agentDownTime: number, serves: Sql): Sql<0 | 1> {
  return sql`ports.device_owner NOT LIKE BINARY 'network:%' AND ports.device_id <> BINARY 'reserved_dhcp_port' AND EXISTS (
    SELECT 1 FROM agents
      STRAIGHT_JOIN networks ON networks.id = ports.network_id
      STRAIGHT_JOIN ipallocations address ON address.port_id = ports.id
      STRAIGHT_JOIN subnets ON subnets.id = address.subnet_id
    WHERE agents.agent_type = ${RpcAgentType.dhcp} AND agents.admin_state_up AND ${reportedWithin(agentDownTime)}
      AND (${serves}) AND networks.admin_state_up AND subnets.enable_dhcp)`;
}

const HOSTS_NETWORK = sql`EXISTS (
  SELECT 1 FROM networkdhcpagentbindings hosting
  WHERE hosting.network_id = ports.network_id AND hosting.dhcp_agent_id = agents.id)`;
const UNSCHEDULED = sql`NOT EXISTS (
  SELECT 1 FROM networkdhcpagentbindings hosting WHERE hosting.network_id = ports.network_id)`;

/** A condition on a row of `ports`: a working DHCP agent will give it a lease, and say when it is ready to. */
export function leasedByAgent(agentDownTime: number): Sql<0 | 1> {
  return leasable(agentDownTime, HOSTS_NETWORK);
}

/** The same, or its network has no agent yet. Scheduling follows a subnet's commit, and a first port can come sooner. */
export function soonLeasedByAgent(agentDownTime: number): Sql<0 | 1> {
  return leasable(agentDownTime, sql`${HOSTS_NETWORK} OR ${UNSCHEDULED}`);
}
