import {
  activeProcessOf,
  checkBinding,
  checkPortWiring,
  fault,
  labelOf,
  listed,
  ok,
  withRebinding,
  type Finding,
  type Port,
  type Step,
} from '@deuteron/core/diagnosis';
import { DeviceOwner, PortBlock, ProvisioningBlockRow } from '@deuteron/model';
import { checkHost } from './chassis.js';
import { compareWithNorthbound, northdIsBehind, outboxStep, revisionIn, revisionOf, type Context } from './common.js';
import { checkGateway } from './gateway.js';

const OVN_VIFS = ['ovs', 'vhostuser', 'agilio_ovs'];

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

async function checkChassis(context: Context, port: Port): Promise<Finding | undefined> {
  // A remote-managed port's chassis is not its host's, but its SmartNIC's.
  if (port.host === '' || port.driver === undefined || port.vnic_type === 'remote-managed') return undefined;
  const physicalNetworks = port.segments.map(({ physical_network }) => physical_network);
  return withRebinding(port, await checkHost(context, port.host, physicalNetworks));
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

export async function checkPortStatus(context: Context, port: Port): Promise<Finding | undefined> {
  if (port.router_id === undefined && !port.trunk && !OVN_VIFS.includes(port.vif_type)) return undefined;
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
export async function portWiringSteps(context: Context, port: Port): Promise<Step[]> {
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
    ['interface', () => (port.driver === undefined ? undefined : checkInterface(context, port))],
  ];
}

export function portDeliverySteps(context: Context, port: Port): Step[] {
  return [
    outboxStep(context, [port.id, `network+:${port.network_id}`]),
    ['northbound', () => checkNorthbound(context, port)],
    ['southbound', () => checkSouthbound(context, port)],
  ];
}
