import { OvnAgentType, selectFrom, VpnAgentBindingRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { VpnAgent } from '@deuteron/plugins/vpn';

/** A binding to an agent that has been deleted counts as none. */
export function agentHosting(session: Session, routerId: string): Promise<VpnAgent | undefined> {
  return session.row(
    selectFrom('routervpnagentbindings as binding')
      .innerJoin('deuteron_ovn_agents as agent', 'agent.id', 'binding.vpn_agent_id')
      .select(['agent.id', 'agent.host', 'agent.alive'])
      .where('binding.router_id', '=', routerId)
      .where('agent.agent_type', '=', OvnAgentType.vpn),
  );
}

export async function bindRouter(tx: Transaction, router_id: string, agent: VpnAgent | undefined): Promise<void> {
  // The statements are sent in this order: a router has only one binding.
  await Promise.all([
    tx.delete(VpnAgentBindingRow, { router_id }),
    agent && tx.insert(VpnAgentBindingRow, [{ router_id, vpn_agent_id: agent.id }]),
  ]);
}
