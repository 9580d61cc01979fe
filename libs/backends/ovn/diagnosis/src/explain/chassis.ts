/** Whether a host can carry a port, by the chassis that agent-liveness last copied into SQL. */
import { fault, listed, ok, resembling, shellWord, type Finding } from '@deuteron/core/diagnosis';
import { OvnAgentRow, OvnAgentType, readChassis, type Chassis } from '@deuteron/model';
import type { Context } from './common.js';

const CONTROLLERS = [OvnAgentType.controller, OvnAgentType.gateway];
const shortName = (host: string) => host.split('.')[0]?.toLowerCase();

async function missingChassis({ session }: Context, host: string): Promise<Finding> {
  const former = await session.findOne(OvnAgentRow, { host, agent_type: CONTROLLERS });
  if (former) {
    const detail = `host ${host} has no OVN chassis: its ovn-controller left, and last answered at ${former.heartbeat_timestamp} UTC`;
    return fault('no_chassis', detail, `Start ovn-controller on ${host}.`);
  }
  const known = (await readChassis(session)).map(({ hostname }) => hostname);
  const namesake = known.find((name) => shortName(name) === shortName(host));
  if (namesake) {
    const command = `ovs-vsctl set Open_vSwitch . external_ids:hostname=${shellWord(host)}`;
    const detail = `host ${host} has no OVN chassis, but there is one named ${namesake}`;
    return fault('no_chassis', detail, `Nova and OVN must use the same name. On that host: ${command}`);
  }
  const near = resembling(host, known);
  const detail = `host ${host} has no OVN chassis${near.length > 0 ? `; the nearest is ${listed(near, 'or')}` : ''}`;
  return fault(
    'no_chassis',
    detail,
    `Start ovn-controller on ${host}, with external_ids:ovn-remote naming Southbound.`,
  );
}

export async function deadChassis({ session }: Context, { name, hostname }: Chassis): Promise<Finding> {
  const agent = await session.findOne(OvnAgentRow, { chassis: name, agent_type: CONTROLLERS });
  const since = agent ? `: it last answered at ${agent.heartbeat_timestamp} UTC` : '';
  const remedy = `Restart ovn-controller on ${hostname}, and see that it reaches Southbound.`;
  return fault('dead_chassis', `the ovn-controller of ${hostname} is dead${since}`, remedy);
}

export function mappingRemedy({ hostname, bridge_mappings }: Chassis, physicalNetwork: string): string {
  const mappings = [bridge_mappings, `${physicalNetwork}:BRIDGE`].filter(Boolean).join(',');
  return `Map it to a bridge on ${hostname}: ovs-vsctl set Open_vSwitch . external_ids:ovn-bridge-mappings=${shellWord(mappings)}`;
}

/** The host must reach one of `physicalNetworks`, in which null stands for a tunnel. */
export async function checkHost(
  context: Context,
  host: string,
  physicalNetworks: readonly (string | null)[],
): Promise<Finding> {
  const [chassis] = await readChassis(context.session, { hostname: host });
  if (!chassis) return missingChassis(context, host);
  if (!chassis.alive) return deadChassis(context, chassis);
  const wanted = physicalNetworks.filter((name) => name !== null);
  const [first] = wanted;
  if (first === undefined || wanted.length < physicalNetworks.length) return ok(`${host} is alive`);
  const mapped = wanted.find((name) => chassis.physical_networks.includes(name));
  if (mapped !== undefined) return ok(`${host} is alive, and maps the physical network ${mapped}`);
  const detail = `${host} does not map the physical network ${listed(wanted, 'or')}`;
  const has = chassis.physical_networks.length > 0 ? `, only ${listed(chassis.physical_networks)}` : '';
  return fault('unmapped_physical_network', detail + has, mappingRemedy(chassis, first));
}
