import {
  checkPortWiring,
  checkVpnMessages,
  fault,
  ok,
  type Finding,
  type Step,
  type Vpn,
} from '@deuteron/core/diagnosis';
import { OvnAgentRow, OvnAgentType, VpnAgentBindingRow } from '@deuteron/model';
import { outboxStep, type Context } from './common.js';

async function checkAgent({ session }: Context, { service: { router_id } }: Vpn): Promise<Finding> {
  const binding = await session.findOne(VpnAgentBindingRow, { router_id });
  const agents = await session.find(OvnAgentRow, { agent_type: OvnAgentType.vpn });
  const agent = agents.find(({ id }) => id === binding?.vpn_agent_id);
  if (agent?.alive) return ok(`the VPN agent of ${agent.host} is alive`);
  if (agent) {
    const remedy = `Restart vpn-agent on ${agent.host}, or set allow_automatic_vpnagent_failover.`;
    return fault(
      'dead_agent',
      `the VPN agent of ${agent.host} is dead: it last answered at ${agent.heartbeat_timestamp} UTC`,
      remedy,
    );
  }
  if (!agents.some(({ alive }) => alive))
    return fault('no_agent', 'no VPN agent is alive', 'On a gateway node, start one: deuteron serve vpn-agent');
  const remedy = `See that vpnaas runs with vpn_auto_schedule, and that an agent is in the zones of router ${router_id}.`;
  return fault('no_agent', 'the router is scheduled to no VPN agent', remedy);
}

export function vpnSteps(context: Context, vpn: Vpn): Step[] {
  const { service, gateway, connections } = vpn;
  const port = (id: string | null | undefined, role: string) => (id ? checkPortWiring(context, id, role) : undefined);
  // The agent plugs the ports only while it has a tunnel to run, and tells why when it cannot.
  const runs = connections.some(({ admin_state_up, status }) => admin_state_up && ['ACTIVE', 'DOWN'].includes(status));
  return [
    outboxStep(context, [
      service.router_id,
      ...[gateway?.gw_port_id, gateway?.transit_port_id].flatMap((id) => id ?? []),
    ]),
    ['agent', () => checkAgent(context, vpn)],
    ['outbox', () => checkVpnMessages(context, vpn)],
    ['port', () => (runs ? port(gateway?.gw_port_id, 'towards the peer') : undefined)],
    ['port', () => (runs ? port(gateway?.transit_port_id, 'towards the router') : undefined)],
  ];
}
