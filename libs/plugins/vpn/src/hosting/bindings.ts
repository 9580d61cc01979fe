import { OvnAgentType, VpnAgentBindingRow, type OvnAgentRow } from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';

export type VpnAgent = Pick<OvnAgentRow, 'id' | 'host' | 'alive'>;

/** A binding to an agent that has been deleted counts as none. */
export function agentHosting(session: Session, routerId: string): Promise<VpnAgent | undefined> {
  return session.row(sql`
    SELECT agent.id, agent.host, agent.alive FROM routervpnagentbindings binding
    JOIN deuteron_ovn_agents agent ON agent.id = binding.vpn_agent_id
    WHERE binding.router_id = ${routerId} AND agent.agent_type = ${OvnAgentType.vpn}`);
}

export async function bindRouter(tx: Transaction, router_id: string, agent: VpnAgent | undefined): Promise<void> {
  await Promise.all([
    tx.delete(VpnAgentBindingRow, { router_id }),
    agent && tx.insert(VpnAgentBindingRow, [{ router_id, vpn_agent_id: agent.id }]),
  ]);
}
