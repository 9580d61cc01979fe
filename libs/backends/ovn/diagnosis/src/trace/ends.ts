/** Turns what an operator calls the two ends into a packet, and finds where that first meets OVN. */
import {
  certain,
  fault,
  labelOf,
  loadPort,
  lookUp,
  matchesOf,
  ok,
  readTunnels,
  tunnelBetween,
  Unanswerable,
  type Finding,
  type Port,
  type Tunnel,
} from '@deuteron/core/diagnosis';
import { addressVersion, canonicalAddress, Cidr, versionOf } from '@deuteron/ip';
import {
  DEFAULT_DESTINATION,
  DeviceOwner,
  dhcpRoutesOf,
  ExtraDhcpOptionRow,
  FloatingIpRow,
  ON_LINK,
  RouterRow,
  selectFrom,
  storedPortType,
  SubnetRouteRow,
  SubnetRow,
  type HostRoute,
} from '@deuteron/model';
import { localnetPortName } from '@deuteron/ovn-schema';
import { allNamed } from '@deuteron/platform/runtime';
import type { Context } from '../explain/common.js';
import { gatewayPortOf, physicalSegmentOf } from './neighbours.js';
import { EXTERNAL_MAC, type Packet } from './packet.js';

export interface End {
  readonly label: string;
  readonly addresses: readonly string[];
  /** Missing for an address outside, and for a destination that was given as an address. */
  readonly port?: Port;
}

/** Where a packet is put on a network, and the address there that it is sent towards. */
export interface Entry {
  readonly networkId: string;
  readonly inport: string;
  readonly sourceMac: string;
  readonly nextHop: string;
}

export interface Start {
  readonly packet: Packet;
  /** A fault, if there is no `entry`. */
  readonly finding: Finding;
  readonly entry?: Entry;
  readonly tunnel?: Tunnel;
}

const NOT_UNICAST = ['0.0.0.0/8', '127.0.0.0/8', '224.0.0.0/4', '255.255.255.255', '::/127', 'ff00::/8'].map((text) =>
  Cidr.parse(text),
);

const atAddress = (address: string): End => ({ label: address, addresses: [address] });
const addressIn = (text: string) => (addressVersion(text) ? canonicalAddress(text) : undefined);

async function atPort(context: Context, id: string, only?: string | null): Promise<End> {
  const port = await loadPort(context, id);
  const all = port.addresses.map(({ ip_address }) => ip_address);
  return { label: labelOf(port), port, addresses: only && all.includes(only) ? [only] : all };
}

export async function findSource(context: Context, text: string, project?: string): Promise<End> {
  const { session } = context;
  const address = addressIn(text);
  const [floating] = await matchesOf(session, 'floatingip', text);
  if (floating) {
    const { fixed_port_id, fixed_ip_address } = await certain(session.findOne(FloatingIpRow, { id: floating.id }));
    if (!fixed_port_id) throw new Unanswerable(`floating IP ${text} has no port of its own. Name the port that sends.`);
    return atPort(context, fixed_port_id, fixed_ip_address);
  }
  if (address && (await matchesOf(session, 'port', text, project)).length === 0) return atAddress(address);
  return atPort(context, (await lookUp(session, 'port', text, project)).id, address);
}

/** An address is not resolved to a port, since routing decides which port receives it. */
export async function findDestination(context: Context, text: string, project?: string): Promise<End> {
  const address = addressIn(text) ?? (await matchesOf(context.session, 'floatingip', text))[0]?.name;
  return address ? atAddress(address) : atPort(context, (await lookUp(context.session, 'port', text, project)).id);
}

/** IPv4 if both ends have it. */
export function addressesOf(from: End, to: End): Pick<Packet, 'source' | 'destination'> {
  for (const version of [4, 6]) {
    const [source, destination] = [from, to].map(({ addresses }) =>
      addresses.find((each) => versionOf(each) === version),
    );
    if (!source || !destination) continue;
    if (source === destination && (!to.port || to.port.id === from.port?.id))
      throw new Unanswerable(`${source} is both ends, so the packet never reaches the network.`);
    if (NOT_UNICAST.some((cidr) => cidr.has(destination)))
      throw new Unanswerable(`${destination} is not the address of one machine on a network, and cannot be traced.`);
    return { source, destination };
  }
  throw new Unanswerable(`${from.label} and ${to.label} have no addresses of the same IP version.`);
}

/** Chooses the next hop as a server would, from the routes that DHCP gave it. */
async function nextHopOf(
  { session }: Context,
  port: Port,
  { source, destination }: Packet,
): Promise<string | undefined> {
  const subnet_id = port.addresses.find(({ ip_address }) => ip_address === source)?.subnet_id ?? '';
  const { subnets, routes, options, metadata } = await allNamed({
    subnets: session.find(SubnetRow, { id: port.addresses.map((address) => address.subnet_id) }),
    routes: session.find(SubnetRouteRow, { subnet_id }),
    options: session.find(ExtraDhcpOptionRow, { port_id: port.id }),
    metadata: session.row(
      selectFrom('ipallocations')
        .innerJoin('ports', 'ports.id', 'ipallocations.port_id')
        .select('ip_address')
        .where('subnet_id', '=', subnet_id)
        .where('device_owner', '=', DeviceOwner.metadata),
    ),
  });
  const own = subnets.find(({ id }) => id === subnet_id);
  const known: HostRoute[] = subnets.map(({ cidr }) => ({ destination: cidr, nexthop: ON_LINK }));
  if (own?.ip_version === 4) {
    const { routers, classless } = dhcpRoutesOf({ ...own, routes, metadata_ip: metadata?.ip_address ?? null }, options);
    known.push(...classless, ...routers.map((nexthop) => ({ destination: DEFAULT_DESTINATION, nexthop })));
  } else if (own?.gateway_ip) known.push({ destination: '::/0', nexthop: own.gateway_ip });
  const [best] = known
    .map((route) => ({ cidr: Cidr.parse(route.destination), nexthop: route.nexthop }))
    .filter(({ cidr }) => cidr.has(destination))
    .sort((a, b) => Number(a.cidr.size - b.cidr.size));
  return best?.nexthop === ON_LINK ? destination : best?.nexthop;
}

export async function startAtPort(context: Context, port: Port, packet: Packet): Promise<Start> {
  const nextHop = await nextHopOf(context, port, packet);
  const network = `network ${labelOf(port.network)}`;
  if (nextHop === undefined) {
    const detail = `${packet.source} on ${network} has no gateway, and no host route to ${packet.destination}`;
    return {
      packet,
      finding: fault(
        'no_route',
        detail,
        "Give it a gateway, and check the port's DHCP option router: openstack subnet set --gateway ADDRESS SUBNET",
      ),
    };
  }
  return {
    packet,
    finding: ok(
      `${labelOf(port)} sends it on ${network}${nextHop === packet.destination ? '' : `, by way of ${nextHop}`}`,
    ),
    entry: { networkId: port.network_id, inport: port.id, sourceMac: port.mac_address, nextHop },
  };
}

async function arriveOn(
  context: Context,
  networkId: string,
  packet: Packet,
  nextHop = packet.destination,
): Promise<Start | undefined> {
  const segment = await physicalSegmentOf(context, networkId);
  if (!segment) return undefined;
  const assumed = nextHop === packet.destination ? '' : `, if the routers there send it to ${nextHop}`;
  return {
    packet,
    finding: ok(`it comes from outside, on the physical network ${segment.physical_network}${assumed}`),
    entry: { networkId, inport: localnetPortName(segment.id), sourceMac: EXTERNAL_MAC, nextHop },
  };
}

async function arriveByTunnel(
  context: Context,
  routerIds: readonly string[],
  packet: Packet,
): Promise<Start | undefined> {
  if (routerIds.length === 0) return undefined;
  const tunnels = await readTunnels(context.session, routerIds);
  const tunnel = tunnelBetween(tunnels, packet.destination, packet.source);
  if (!tunnel?.transit_port_id) return undefined;
  const { id, network_id, mac_address } = await loadPort(context, tunnel.transit_port_id);
  const hop = await context.session.row(
    selectFrom('ipallocations')
      .innerJoin('routerports', 'routerports.port_id', 'ipallocations.port_id')
      .select('ip_address')
      .where('network_id', '=', network_id),
  );
  return {
    packet,
    tunnel,
    finding: ok(`it comes from the peer ${tunnel.peer_address}, through ${labelOf(tunnel)}`),
    entry: {
      networkId: network_id,
      inport: id,
      sourceMac: mac_address,
      nextHop: hop?.ip_address ?? packet.destination,
    },
  };
}

/** A fixed address can be reached through a router from outside only if the router does no SNAT for it. */
async function arriveByRouter(context: Context, id: string, packet: Packet): Promise<Start | undefined> {
  const version = versionOf(packet.destination);
  const gateway = await gatewayPortOf(context, id);
  if (!gateway || (version === 4 && (await context.session.findOne(RouterRow, { id }))?.enable_snat)) return undefined;
  const hop = (await loadPort(context, gateway.id)).addresses.find(
    ({ ip_address }) => versionOf(ip_address) === version,
  );
  return hop && arriveOn(context, gateway.network_id, packet, hop.ip_address);
}

/** A port that was named is reached by its floating IP, if there is no way to its own address. */
export async function startOutside(context: Context, to: End, packet: Packet, project?: string): Promise<Start> {
  const { session } = context;
  const [floating] = await matchesOf(session, 'floatingip', packet.destination);
  if (!to.port && !floating && (await matchesOf(session, 'port', packet.destination, project)).length === 0)
    throw new Unanswerable(
      `neither ${packet.source} nor ${packet.destination} is the address of a port or a floating IP.`,
    );
  const found = async () => (await lookUp(session, 'port', packet.destination, floating ? undefined : project)).id;
  const port = to.port ?? (await loadPort(context, await found()));
  const routers = await session.rows(
    selectFrom('routerports')
      .innerJoin('ports', 'ports.id', 'routerports.port_id')
      .select('router_id')
      .distinct()
      .where('network_id', '=', port.network_id)
      .where(storedPortType('routerports'), '<>', DeviceOwner.routerGateway),
  );
  const routerIds = routers.map(({ router_id }) => router_id);
  let start = await arriveByTunnel(context, routerIds, packet);
  const own = await session.findOne(FloatingIpRow, { fixed_port_id: port.id, fixed_ip_address: packet.destination });
  if (own && to.port)
    start ??= await arriveOn(context, own.floating_network_id, { ...packet, destination: own.floating_ip_address });
  start ??= await arriveOn(context, port.network_id, packet);
  for (const id of routerIds) start ??= await arriveByRouter(context, id, packet);
  const detail = `no way leads from outside to ${packet.destination} on network ${labelOf(port.network)}`;
  const remedy = own
    ? `Send it to the port's floating IP, ${own.floating_ip_address}.`
    : `Give the port a floating IP: openstack floating ip create --port ${port.id} NETWORK`;
  return start ?? { packet, finding: fault('no_route', detail, remedy) };
}
