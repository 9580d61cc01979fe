import { L3Agents, readHostedRouter } from '@deuteron/backends/agents/routers';
import {
  fault,
  floatingIpPathSteps,
  loadPort,
  ok,
  type Context,
  type Finding,
  type FloatingIp,
  type Step,
} from '@deuteron/core/diagnosis';
import { RpcAgentType, SegmentRow } from '@deuteron/model';
import { checkOvsHost, deadAgent, missingAgent } from './agents.js';
import { outboxStep } from './outbox.js';

/** Behind a distributed router, the port's own host answers for the address. */
async function checkPortsHost(context: Context, floatingIp: FloatingIp): Promise<Finding | undefined> {
  const { session, cloud } = context;
  const { router_id, fixed_port_id, floating_ip_address, floating_network_id } = floatingIp;
  if (!router_id || !fixed_port_id || !(await readHostedRouter(session, router_id))?.distributed) return undefined;
  const { host } = await loadPort(context, fixed_port_id);
  if (host === '') return undefined;
  const agent = await new L3Agents(cloud.config).onHost(session, host);
  if (!agent) return missingAgent(context, RpcAgentType.l3, host);
  if (!agent.alive) return deadAgent(context, agent);
  if (agent.mode === 'legacy')
    return fault(
      'no_agent',
      `the L3 agent of ${host} runs no distributed routers`,
      `Set agent_mode = dvr on ${host}, and restart the agent.`,
    );
  if (agent.mode === 'dvr_no_external') return ok(`${host} leaves ${floating_ip_address} to the router's SNAT host`);
  const finding = await checkOvsHost(
    context,
    host,
    await session.find(SegmentRow, { network_id: floating_network_id }),
  );
  return { ...finding, detail: `the port's own host answers for ${floating_ip_address}: ${finding.detail}` };
}

function checkStatus({ status, fixed_port_id }: FloatingIp): Finding | undefined {
  if (status === 'ACTIVE') return ok('the L3 agent has set it up');
  if (!fixed_port_id) return undefined;
  const detail = status === 'ERROR' ? 'the L3 agent failed to set it up' : 'the L3 agent has not reported it as set up';
  return fault('not_set_up', detail, "Ask again. If it stays so, the agent's log says why.");
}

export function floatingIpSteps(context: Context, floatingIp: FloatingIp): Step[] {
  return [
    outboxStep(context, [floatingIp.id]),
    ...floatingIpPathSteps(context, floatingIp),
    ['agent', () => checkPortsHost(context, floatingIp)],
    ['status', () => checkStatus(floatingIp)],
  ];
}
