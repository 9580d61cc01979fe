/** Whether a host's agents can do their part, by their last reports. */
import { OVS_AGENT, ovsHostOf, reaches } from '@deuteron/backends/agents/drivers';
import { activeProcessOf, fault, listed, ok, resembling, type Context, type Finding } from '@deuteron/core/diagnosis';
import {
  AgentOptions,
  reportedWithin,
  RpcAgentType,
  selectFrom,
  storedObject,
  type AgentRow,
  type SegmentRow,
} from '@deuteron/model';
import { isObject } from 'class-validator';

type Agent = Pick<AgentRow, 'agent_type' | 'binary' | 'host' | 'heartbeat_timestamp'>;

const shortName = (host: string) => host.split('.')[0]?.toLowerCase();

export function agentsQuery({ cloud }: Context) {
  return selectFrom('agents')
    .selectAll('agents')
    .select(reportedWithin(cloud.config.get(AgentOptions).agent_down_time).as('alive'))
    .orderBy('agents.host');
}

/** Every agent seems dead while nothing takes their heartbeats. */
export async function deadAgent({ session }: Context, agent: Agent): Promise<Finding> {
  const { agent_type, binary, host, heartbeat_timestamp } = agent;
  const detail = `the ${agent_type} of ${host} is dead: it last reported at ${heartbeat_timestamp} UTC`;
  const listener = await activeProcessOf(session, 'agent-liveness');
  if ('state' in listener) return { ...listener, detail: `${detail}, and ${listener.detail}` };
  return fault('dead_agent', detail, `Restart ${binary} on ${host}, and see that it reaches RabbitMQ.`);
}

export async function missingAgent({ session }: Context, type: string, host: string): Promise<Finding> {
  const known = (await session.rows(selectFrom('agents').select('host').where('agent_type', '=', type))).map(
    (each) => each.host,
  );
  const namesake = known.find((name) => shortName(name) === shortName(host));
  if (namesake) {
    const remedy = `Nova and the agents must use the same name. On that host, set [DEFAULT] host = ${host}`;
    return fault('no_agent', `host ${host} has no ${type}, but there is one on ${namesake}`, remedy);
  }
  const near = resembling(host, known);
  const detail = `host ${host} has no ${type}${near.length > 0 ? `; the nearest is ${listed(near, 'or')}` : ''}`;
  return fault('no_agent', detail, `Start one on ${host}, with this cloud's [DEFAULT] transport_url.`);
}

async function checkAgent(
  context: Context,
  type: string,
  host: string,
  check: (configurations: string) => Finding,
): Promise<Finding> {
  const agent = await context.session.row(agentsQuery(context).where('agent_type', '=', type).where('host', '=', host));
  if (!agent) return missingAgent(context, type, host);
  return agent.alive ? check(agent.configurations) : deadAgent(context, agent);
}

function unmapped(host: string, wanted: readonly string[], mapped: readonly string[], option: string): Finding {
  const has = mapped.length > 0 ? `, only ${listed(mapped)}` : '';
  const detail = `${host} does not map the physical network ${listed(wanted, 'or')}${has}`;
  return fault('unmapped_physical_network', detail, `Add it to ${option} on ${host}, and restart the agent.`);
}

const physicalNetworksOf = (segments: readonly SegmentRow[]) =>
  segments.flatMap(({ physical_network }) => physical_network ?? []);

/** The host must reach one of the segments. */
export function checkOvsHost(context: Context, host: string, segments: readonly SegmentRow[]): Promise<Finding> {
  return checkAgent(context, OVS_AGENT, host, (configurations) => {
    const reported = ovsHostOf(configurations);
    const reached = segments.find((segment) => reaches(reported, segment));
    const alive = `the Open vSwitch agent of ${host} is alive`;
    if (reached?.physical_network) return ok(`${alive}, and maps the physical network ${reached.physical_network}`);
    if (reached ?? segments.length === 0) return ok(alive);
    const wanted = physicalNetworksOf(segments);
    if (wanted.length > 0) return unmapped(host, wanted, reported.physicalNetworks, '[ovs] bridge_mappings');
    const types = listed(
      segments.map(({ network_type }) => network_type),
      'or',
    );
    const remedy = `Add it to [agent] tunnel_types on ${host}, and restart the agent.`;
    return fault('unmapped_tunnel_type', `${host} has no tunnels of the type ${types}`, remedy);
  });
}

export function checkSriovHost(context: Context, host: string, segments: readonly SegmentRow[]): Promise<Finding> {
  return checkAgent(context, RpcAgentType.sriov, host, (configurations) => {
    const { device_mappings } = storedObject(configurations);
    const [wanted, mapped] = [
      physicalNetworksOf(segments),
      isObject(device_mappings) ? Object.keys(device_mappings) : [],
    ];
    // The binding's own link says that a tunnelled network cannot have SR-IOV ports.
    if (wanted.length === 0 || wanted.some((name) => mapped.includes(name)))
      return ok(`the SR-IOV agent of ${host} is alive`);
    return unmapped(host, wanted, mapped, '[sriov_nic] physical_device_mappings');
  });
}
