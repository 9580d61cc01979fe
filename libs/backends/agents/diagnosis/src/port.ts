import { SriovVif } from '@deuteron/backends/agents/drivers';
import {
  activeProcessOf,
  checkBinding,
  checkPortWiring,
  fault,
  labelOf,
  listed,
  ok,
  withRebinding,
  type Context,
  type Finding,
  type Port,
  type Step,
} from '@deuteron/core/diagnosis';
import {
  BINDING_FAILED,
  DeviceOwner,
  DistributedPortBindingRow,
  isBound,
  OVS_DRIVER,
  PortBlock,
  ProvisioningBlockRow,
  selectFrom,
  SRIOV_DRIVER,
} from '@deuteron/model';
import { agentsQuery, checkOvsHost, checkSriovHost, deadAgent } from './agents.js';
import { checkHosting } from './hosting.js';

async function blocksOf({ session }: Context, { standard_attr_id }: Port): Promise<string[]> {
  return (await session.find(ProvisioningBlockRow, { standard_attr_id })).map(({ entity }) => entity);
}

async function checkAgent(context: Context, port: Port): Promise<Finding | undefined> {
  const { host, driver, segments } = port;
  // A whole card needs no agent.
  if (host === '' || port.vnic_type === 'direct-physical') return undefined;
  if (driver === OVS_DRIVER) return withRebinding(port, await checkOvsHost(context, host, segments));
  return driver === SRIOV_DRIVER ? withRebinding(port, await checkSriovHost(context, host, segments)) : undefined;
}

function plugRemedy({ device_owner, router_id }: Port, host: string): string {
  if (device_owner.startsWith('compute:')) return 'Start the server, or see why nova-compute did not plug it.';
  if (router_id !== undefined) return `The log of the L3 agent on ${host} says why it has not plugged it.`;
  return device_owner === DeviceOwner.dhcp
    ? `The log of the DHCP agent on ${host} says why it has not plugged it.`
    : 'Have its owner plug it.';
}

/** An agent cannot report while no rpc-server answers it. */
async function notWired({ session }: Context, port: Port, host: string): Promise<Finding> {
  const detail = `the agent of ${host} has not reported the port as wired`;
  const server = await activeProcessOf(session, 'rpc-server');
  if ('state' in server) return { ...server, detail: `${detail}, and ${server.detail}` };
  const find = `\nOn ${host}, this must list an interface: ovs-vsctl find Interface external_ids:iface-id=${port.id}`;
  return fault('not_plugged', detail, plugRemedy(port, host) + (port.driver === OVS_DRIVER && !port.trunk ? find : ''));
}

async function checkInterface(context: Context, port: Port): Promise<Finding | undefined> {
  if (port.vif_type === SriovVif.card) return undefined;
  const blocks = await blocksOf(context, port);
  const isWired = port.status === 'ACTIVE' || (blocks.length > 0 && !blocks.includes(PortBlock.wiring));
  return isWired ? ok(`wired on ${port.host}`) : notWired(context, port, port.host);
}

/** A distributed router's interface has a binding on each host of the router. */
async function checkDistributed(context: Context, port: Port): Promise<Finding> {
  const bindings = await context.session.find(DistributedPortBindingRow, { port_id: port.id });
  const failed = bindings.find(({ vif_type }) => vif_type === BINDING_FAILED);
  if (failed) {
    const ofHost = await checkOvsHost(context, failed.host, port.segments);
    const remedy = `Restart the L3 agent on ${failed.host}, which binds it again.`;
    return ofHost.state === 'fault' ? ofHost : fault('binding_failed', `binding to ${failed.host} failed`, remedy);
  }
  const wired = bindings.filter(({ status }) => status === 'ACTIVE').map(({ host }) => host);
  if (wired.length > 0) return ok(`wired on ${wired.length > 3 ? `${wired.length} hosts` : listed(wired)}`);
  return bindings[0] ? notWired(context, port, bindings[0].host) : notReadByL3Agent(context);
}

async function notReadByL3Agent({ session }: Context): Promise<Finding> {
  const detail = 'the port is bound to no host, since no L3 agent has read its router yet';
  const server = await activeProcessOf(session, 'rpc-server');
  if ('state' in server) return { ...server, detail: `${detail}, and ${server.detail}` };
  return fault('not_set_up', detail, "Ask again. If it stays so, the L3 agent's log says why.");
}

/** An unbound port may reserve an address that other ports have as an allowed address pair. */
async function sharersOf({ session }: Context, port: Port): Promise<string[]> {
  if (port.vif_type !== 'unbound') return [];
  const forms = port.addresses.flatMap(({ ip_address }) => [
    ip_address,
    `${ip_address}/${ip_address.includes(':') ? 128 : 32}`,
  ]);
  const rows = await session.rows(
    selectFrom('allowedaddresspairs as pair')
      .innerJoin('ports', 'ports.id', 'pair.port_id')
      .select(['ports.id', 'ports.name'])
      .distinct()
      .where('ports.network_id', '=', port.network_id)
      .where('pair.ip_address', 'in', forms),
  );
  return rows.map(labelOf);
}

export async function portWiringSteps(context: Context, port: Port): Promise<Step[]> {
  const { router_id, trunk } = port;
  if (router_id !== undefined && (port.host === '' || port.device_owner === DeviceOwner.distributedInterface)) {
    const isDistributed = port.device_owner === DeviceOwner.distributedInterface;
    return [
      ['router', () => checkHosting(context, router_id)],
      ['interface', () => (isDistributed ? checkDistributed(context, port) : notReadByL3Agent(context))],
    ];
  }
  const sharers = trunk ? [] : await sharersOf(context, port);
  if (sharers.length > 0)
    return [['interface', () => ok(`a virtual address of ${listed(sharers)}, which stays DOWN by design`)]];
  return [
    ['trunk', () => trunk && checkPortWiring(context, trunk.port_id, `the parent of trunk ${labelOf(trunk)}`)],
    ['agent', () => checkAgent(context, port)],
    ['binding', () => checkBinding(port)],
    ['interface', () => checkInterface(context, port)],
  ];
}

async function awaitingDhcp(context: Context, port: Port): Promise<Finding> {
  const agents = await context.session.rows(
    agentsQuery(context)
      .innerJoin('networkdhcpagentbindings as hosting', 'hosting.dhcp_agent_id', 'agents.id')
      .where('hosting.network_id', '=', port.network_id),
  );
  const blocked = (why: string, remedy: string) =>
    fault('provisioning_blocked', `${port.status} until DHCP is ready for the port: ${why}`, remedy);
  const living = agents.filter(({ alive }) => alive).map(({ host }) => host);
  if (living.length > 0)
    return blocked(
      `the DHCP agent of ${listed(living, 'or')} has not said so`,
      "Ask again. If it stays so, that agent's log says why.",
    );
  if (!agents[0])
    return blocked(
      'the network has no DHCP agent',
      `Give it one: openstack network agent add network --dhcp AGENT ${port.network_id}`,
    );
  const { detail, remedy = '' } = await deadAgent(context, agents[0]);
  return blocked(detail, remedy);
}

export async function checkPortStatus(context: Context, port: Port): Promise<Finding | undefined> {
  if (port.status === 'ACTIVE') return ok('ACTIVE');
  if (!isBound(port.vif_type)) return undefined;
  const awaited = (await blocksOf(context, port)).filter((entity) => entity !== PortBlock.wiring);
  if (awaited.includes(PortBlock.dhcp)) return awaitingDhcp(context, port);
  if (awaited.length === 0) return undefined;
  const remedy = 'Deuteron sets no such block, so it is left from another driver. Replace the port.';
  return fault('provisioning_blocked', `${port.status} until ${listed(awaited)} is ready for the port`, remedy);
}
