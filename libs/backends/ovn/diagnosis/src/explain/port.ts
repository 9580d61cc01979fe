import {
  activeProcessOf,
  certain,
  fault,
  labelOf,
  listed,
  ok,
  shellWord,
  summary,
  type Finding,
  type Step,
} from '@deuteron/core/diagnosis';
import {
  AgentOptions,
  BindingFailureRow,
  DeviceOwner,
  IpAllocationRow,
  NetworkRow,
  NO_BINDING,
  PortBindingLevelRow,
  PortBindingRow,
  PortBlock,
  PortRow,
  ProvisioningBlockRow,
  reportedWithin,
  RouterPortRow,
  RpcAgentType,
  SegmentRow,
  selectFrom,
  SubportRow,
  TrunkRow,
} from '@deuteron/model';
import { allOf } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { checkHost } from './chassis.js';
import {
  compareWithNorthbound,
  disabled,
  northdIsBehind,
  outboxStep,
  revisionIn,
  revisionOf,
  type Context,
} from './common.js';
import { checkGateway } from './gateway.js';
import { checkNova } from './nova.js';

const OVN_VIFS = ['ovs', 'vhostuser', 'agilio_ovs'];
/** Ports of these vNIC types bypass the host's Open vSwitch, unless the NIC is in switchdev mode. */
const PASSED_THROUGH = ['direct', 'direct-physical', 'macvtap', 'baremetal'];

export async function loadPort({ session }: Context, id: string) {
  const port = await certain(session.findOne(PortRow, { id }));
  const { network, addresses, segments, binding, levels, failure, subport, routerPort } = await allNamed({
    network: certain(session.findOne(NetworkRow, { id: port.network_id })),
    addresses: session.find(IpAllocationRow, { port_id: id }),
    segments: session.find(SegmentRow, { network_id: port.network_id }),
    binding: session.findOne(PortBindingRow, { port_id: id, status: 'ACTIVE' }),
    levels: session.find(PortBindingLevelRow, { port_id: id }),
    failure: session.findOne(BindingFailureRow, { port_id: id }),
    subport: session.findOne(SubportRow, { port_id: id }),
    routerPort: session.findOne(RouterPortRow, { port_id: id }),
  });
  const { host, vif_type, vnic_type, profile } = binding ?? NO_BINDING;
  const bound = segments.filter((segment) =>
    levels.some((level) => level.host === host && level.segment_id === segment.id),
  );
  return {
    ...port,
    network,
    addresses,
    host,
    vif_type,
    vnic_type,
    switched: OVN_VIFS.includes(vif_type) || !PASSED_THROUGH.includes(vnic_type) || profile.includes('switchdev'),
    physicalNetworks: (bound.length > 0 ? bound : segments).map(({ physical_network }) => physical_network),
    failure: failure?.reason,
    trunk: subport && (await session.findOne(TrunkRow, { id: subport.trunk_id })),
    router_id: routerPort?.router_id,
  };
}
export type Port = Awaited<ReturnType<typeof loadPort>>;

function checkRecord(port: Port): Finding {
  if (!port.admin_state_up) return disabled('the port', `openstack port set --enable ${port.id}`);
  const addresses = listed(port.addresses.map(({ ip_address }) => ip_address)) || 'no address';
  return ok(`${addresses} on network ${labelOf(port.network)}${port.device_owner && `, for ${port.device_owner}`}`);
}

async function switchPortOf({ cloud }: Context, { id }: Port) {
  return (await cloud.ovn.northbound.where('Logical_Switch_Port', [['name', '==', id]]))[0];
}

async function checkNorthbound(context: Context, port: Port): Promise<Finding> {
  const row = await switchPortOf(context, port);
  return compareWithNorthbound(context, [`port:${port.id}`], 'the switch port', row, await revisionOf(context, port));
}

async function checkSouthbound(context: Context, port: Port): Promise<Finding> {
  const written = revisionIn(await switchPortOf(context, port).catch(() => undefined));
  const binding = await context.cloud.ovn.binding(port.id);
  if (!binding) return northdIsBehind('the port');
  if (Number(revisionIn(binding)) < Number(written)) return northdIsBehind("the port's last change");
  return ok('ovn-northd has made its port binding');
}

const rebind = ({ id, host }: Port) => `openstack port set --host ${shellWord(host)} ${id}`;

async function checkChassis(context: Context, port: Port): Promise<Finding | undefined> {
  // A remote-managed port's chassis is not its host's, but its SmartNIC's.
  if (port.host === '' || !port.switched || port.vnic_type === 'remote-managed') return undefined;
  const finding = await checkHost(context, port.host, port.physicalNetworks);
  if (finding.state !== 'fault' || port.vif_type !== 'binding_failed') return finding;
  return { ...finding, remedy: `${finding.remedy}\nThen bind the port again: ${rebind(port)}` };
}

function checkBinding(port: Port): Finding {
  if (port.vif_type === 'binding_failed') {
    const detail = `binding to ${port.host} failed${port.failure ? `: at that time, ${port.failure}` : ''}`;
    return fault('binding_failed', detail, `Once that is fixed, bind the port again: ${rebind(port)}`);
  }
  if (port.vif_type !== 'unbound') return ok(`bound to ${port.host} as ${port.vif_type}`);
  const remedy = `A port stays DOWN until a server has it: openstack server add port SERVER ${port.id}`;
  return fault('unbound', 'the port is bound to no host', remedy);
}

function plugRemedy({ device_owner }: Port): string {
  if (device_owner.startsWith('compute:')) return 'Start the server, or see why nova-compute did not plug it.';
  return device_owner.startsWith('network:vpn')
    ? 'The log of vpn-agent says why it has not plugged it.'
    : 'Have its owner plug it.';
}

async function checkInterface({ cloud }: Context, port: Port): Promise<Finding> {
  const { holder, up } = { ...(await cloud.ovn.binding(port.id)) };
  const find = `ovs-vsctl find Interface external_ids:iface-id=${port.id}`;
  if (!holder) {
    const remedy = `${plugRemedy(port)}\nOn ${port.host}, this must list an interface: ${find}`;
    return fault('not_plugged', `no interface on ${port.host} is plugged into this port`, remedy);
  }
  const isItsHost = holder.name === port.host || holder.hostname.toLowerCase() === port.host.toLowerCase();
  if (!isItsHost && port.vnic_type !== 'remote-managed') {
    const remedy = `Finish the migration, or remove the interface that this lists on ${holder.hostname}: ${find}`;
    return fault('wrong_chassis', `${holder.hostname} holds the port, though it is bound to ${port.host}`, remedy);
  }
  if (up !== false) return ok(`plugged on ${holder.hostname}, and its flows are installed`);
  const remedy = `See that ovs-vswitchd runs on ${holder.hostname}.`;
  return fault('not_plugged', `${holder.hostname} has claimed the port, but has not installed its flows`, remedy);
}

async function checkSriovAgent(
  { cloud, session }: Context,
  { host, vif_type, status }: Port,
): Promise<Finding | undefined> {
  if (vif_type !== 'hw_veb') return undefined;
  const alive = await session.row(
    selectFrom('agents')
      .select('id')
      .where('agent_type', '=', RpcAgentType.sriov)
      .where('host', '=', host)
      .where(allOf([reportedWithin(cloud.config.get(AgentOptions).agent_down_time)])),
  );
  if (!alive) return fault('dead_agent', `the SR-IOV agent of ${host} is dead`, `Restart it on ${host}.`);
  if (status === 'ACTIVE') return ok(`the SR-IOV agent of ${host} has reported the device`);
  const remedy = 'Start the server, and see that "deuteron status" lists an rpc-server.';
  return fault('not_plugged', `the SR-IOV agent of ${host} has not reported the device`, remedy);
}

async function checkStatus(context: Context, port: Port): Promise<Finding> {
  if (port.status === 'ACTIVE') return ok('ACTIVE');
  const blocks = await context.session.find(ProvisioningBlockRow, { standard_attr_id: port.standard_attr_id });
  const awaited = blocks.map(({ entity }) => entity).filter((entity) => entity !== PortBlock.wiring);
  if (awaited.length > 0) {
    const remedy = `See that the network's agents are alive: openstack network agent list --network ${port.network_id}`;
    return fault('provisioning_blocked', `${port.status} until ${listed(awaited)} is ready for the port`, remedy);
  }
  await context.cloud.ovn.whenReady();
  const worker = await activeProcessOf(context.session, 'port-status');
  if ('state' in worker) return { ...worker, detail: `still ${port.status}, as ${worker.detail}` };
  if ((await switchPortOf(context, port))?.up !== true) return northdIsBehind("the chassis's claim");
  const [trouble = 'port-status has not caught up'] = Object.values(worker.troubles);
  return fault(
    'status_behind',
    `still ${port.status}: ${trouble}`,
    'Ask again, and restart port-status if it stays so.',
  );
}

async function checkVirtual(context: Context, port: Port): Promise<Finding> {
  const parent = (await context.cloud.ovn.binding(port.id))?.virtual_parent;
  if (parent) return ok(`a virtual address, which stays DOWN by design; port ${parent} answers for it`);
  const remedy = 'Bring the address up in a server whose port has it as an allowed address pair.';
  return fault('not_plugged', 'a virtual address, for which no port has answered yet', remedy);
}

export async function isVirtual(context: Context, port: Port): Promise<boolean> {
  if (port.vif_type !== 'unbound') return false;
  return (await context.cloud.ovn.binding(port.id).catch(() => undefined))?.type === 'virtual';
}

/** What a port needs in order to carry packets, once OVN knows of it. It depends on what the port is for. */
async function wiringSteps(context: Context, port: Port): Promise<Step[]> {
  const { router_id, trunk, device_owner } = port;
  if (router_id && device_owner === DeviceOwner.routerGateway)
    return [['gateway', () => checkGateway(context, router_id, port.id)]];
  if (router_id) return [['interface', () => ok(`part of router ${router_id}, on every host`)]];
  if (device_owner.endsWith(':distributed'))
    return [['interface', () => ok('present on every host, and DOWN by design')]];
  if (trunk)
    return [['interface', () => checkPortWiring(context, trunk.port_id, `the parent of trunk ${labelOf(trunk)}`)]];
  if (await isVirtual(context, port)) return [['interface', () => checkVirtual(context, port)]];
  return [
    ['chassis', () => checkChassis(context, port)],
    ['binding', () => checkBinding(port)],
    ['interface', () => (port.switched ? checkInterface(context, port) : checkSriovAgent(context, port))],
  ];
}

/** Whether a port can carry packets, as one link of another chain. */
export async function checkPortWiring(context: Context, id: string, role?: string): Promise<Finding> {
  const port = await loadPort(context, id);
  const steps: Step[] = [['database', () => checkRecord(port)], ...(await wiringSteps(context, port))];
  return summary(role ?? labelOf(port), steps, 'interface');
}

export async function portSteps(context: Context, port: Port): Promise<Step[]> {
  if (port.device_owner === DeviceOwner.floatingIp) {
    const detail = `only reserves the address of a floating IP: see "deuteron explain floatingip ${port.device_id}"`;
    return [['database', () => ok(detail)]];
  }
  const hasStatus = port.router_id !== undefined || port.trunk !== undefined || OVN_VIFS.includes(port.vif_type);
  return [
    ['database', () => checkRecord(port)],
    outboxStep(context, [port.id, `network+:${port.network_id}`]),
    ['northbound', () => checkNorthbound(context, port)],
    ['southbound', () => checkSouthbound(context, port)],
    ...(await wiringSteps(context, port)),
    ['status', () => (hasStatus ? checkStatus(context, port) : undefined)],
    ['nova', () => (port.status === 'ACTIVE' ? checkNova(context, port) : undefined)],
  ];
}
