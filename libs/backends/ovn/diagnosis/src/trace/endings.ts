/** The ways in which a packet's path ends, and what each means. */
import {
  certain,
  checkPortWiring,
  checkTunnelWiring,
  fault,
  labelOf,
  ok,
  readTunnels,
  tunnelBetween,
  unassociated,
  type Link,
  type Port,
} from '@deuteron/core/diagnosis';
import {
  DeviceOwner,
  NetworkRow,
  selectFrom,
  VpnGatewayRow,
  type FloatingIpRow,
  type RouterRow,
} from '@deuteron/model';
import { differenceIn, type Context } from '../explain/common.js';
import { neighbourAt, physicalSegmentOf } from './neighbours.js';
import type { Stage } from './ovn-trace.js';
import { serviceOf, type Packet } from './packet.js';

/** Where a packet is, and what has become of it. */
export interface PacketState {
  packet: Packet;
  networkId: string;
  nextHop: string;
  /** Set while the packet is in a router's pipeline. */
  router?: RouterRow;
  /** The port whose pipeline it is in, and which way it passes that port. */
  port?: Port;
  direction: 'ingress' | 'egress';
  /** The port that must get it, if the operator named one. */
  readonly addressee?: Port;
}

const USE_FLOATING_IP = 'The two networks use the same addresses. Send it to a floating IP.';

async function networkLabel({ session }: Context, id: string): Promise<string> {
  return `network ${labelOf(await certain(session.findOne(NetworkRow, { id })))}`;
}

/** The packet is for an address that no port on its network has. */
export async function unclaimed(
  context: Context,
  { packet, networkId, nextHop, addressee }: PacketState,
): Promise<Link> {
  const link = 'delivery';
  const { floatingIp } = await neighbourAt(context, networkId, nextHop);
  if (floatingIp) return { link, ...unassociated(floatingIp) };
  const segment = await physicalSegmentOf(context, networkId);
  if (segment) {
    const leaves = `it leaves the cloud as ${packet.source}, for ${nextHop} on the physical network ${segment.physical_network}`;
    // Routers outside may well join two provider networks.
    if (!addressee || (await physicalSegmentOf(context, addressee.network_id))) return { link, ...ok(leaves) };
    const remedy = `Join the two networks with a router, or send it to a floating IP of ${labelOf(addressee)}.`;
    return { link, ...fault('no_route', `${leaves}, as no route inside leads to ${packet.destination}`, remedy) };
  }
  const network = await networkLabel(context, networkId);
  if (nextHop !== packet.destination) {
    const remedy = 'Attach the subnet to a router: openstack router add subnet ROUTER SUBNET';
    return {
      link: 'route',
      ...fault('no_route', `nothing on ${network} has the next hop's address, ${nextHop}`, remedy),
    };
  }
  const remedy = addressee
    ? USE_FLOATING_IP
    : `See which addresses are there: openstack port list --network ${networkId}`;
  return { link, ...fault('no_such_address', `no port on ${network} has the address ${nextHop}`, remedy) };
}

export function unforwarded({ id, floating_ip_address }: FloatingIpRow, packet: Packet): Link {
  const detail = `floating IP ${floating_ip_address} has no forwarding for ${serviceOf(packet)}`;
  return {
    link: 'nat',
    ...fault('no_forwarding', detail, `See which it has: openstack floating ip port forwarding list ${id}`),
  };
}

export function atRouter(router: RouterRow, { protocol, destination }: Packet): Link {
  const own = `${destination} is router ${labelOf(router)} itself`;
  const refused = fault('dropped', `${own}, which answers only ping`, 'Send it to a port or a floating IP.');
  return { link: 'delivery', ...(protocol === 'icmp' ? ok(`${own}, which answers`) : refused) };
}

async function intoTunnel(context: Context, transitPort: Port, { source, destination }: Packet): Promise<Link> {
  const gateways = await context.session.find(VpnGatewayRow, { transit_port_id: transitPort.id });
  const tunnels = await readTunnels(
    context.session,
    gateways.map(({ router_id }) => router_id),
  );
  const tunnel = tunnelBetween(tunnels, source, destination);
  const remedy = "Add the source's subnet to a connection's local endpoint group, and to the peer's side of it.";
  const none = fault('no_connection', `no VPN connection of the router joins ${source} with ${destination}`, remedy);
  return { link: 'tunnel', ...(tunnel ? await checkTunnelWiring(context, tunnel.id) : none) };
}

export async function delivered(context: Context, at: PacketState): Promise<Link[]> {
  const { port, packet, nextHop, addressee } = at;
  const { source, destination } = packet;
  if (!port) return [await unclaimed(context, at)];
  const isFinal = nextHop === destination || port.addresses.some(({ ip_address }) => ip_address === destination);
  if (port.device_owner === DeviceOwner.vpnNamespace && !isFinal) return [await intoTunnel(context, port, packet)];
  if (port.device_owner === DeviceOwner.metadata)
    return [{ link: 'delivery', ...ok("the network's metadata port gets it") }];
  if (isFinal && addressee && addressee.network_id !== port.network_id) {
    const detail = `${destination} leads to ${labelOf(port)} on network ${labelOf(port.network)}, and not to ${labelOf(addressee)}`;
    return [{ link: 'delivery', ...fault('no_route', detail, USE_FLOATING_IP) }];
  }
  const rest = isFinal ? '' : ', as the next hop; the rest is up to that machine';
  const wiring = { link: 'port', ...(await checkPortWiring(context, port.id)) };
  return wiring.state === 'fault'
    ? [wiring]
    : [wiring, { link: 'delivery', ...ok(`${labelOf(port)} gets it from ${source}${rest}`) }];
}

async function droppedByRouter(
  context: Context,
  router: RouterRow,
  { port, packet }: PacketState,
  stage: Stage,
): Promise<Link | undefined> {
  const { destination } = packet;
  if (stage.name.startsWith('lr_in_ip_routing')) {
    const remedy = `Attach that subnet to it, add a route, or give it a gateway: openstack router set --external-gateway NETWORK ${router.id}`;
    return { link: 'route', ...fault('no_route', `router ${labelOf(router)} has no route to ${destination}`, remedy) };
  }
  const { floatingIp } = await neighbourAt(context, port?.network_id ?? '', destination);
  if (floatingIp?.router_id === router.id && !floatingIp.fixed_port_id) return unforwarded(floatingIp, packet);
  const isOwn = await context.session.row(
    selectFrom('routerports')
      .innerJoin('ipallocations', 'ipallocations.port_id', 'routerports.port_id')
      .select('router_id')
      .where('router_id', '=', router.id)
      .where('ip_address', '=', destination),
  );
  return isOwn && packet.protocol !== 'icmp' ? atRouter(router, packet) : undefined;
}

async function droppedBySwitch(context: Context, at: PacketState): Promise<Link | undefined> {
  const port = at.direction === 'ingress' ? at.port : (await neighbourAt(context, at.networkId, at.nextHop)).port;
  if (!port) return unclaimed(context, at);
  const wiring = await checkPortWiring(context, port.id);
  if (wiring.cause === 'disabled') return { link: 'port', ...wiring };
  const stale = await differenceIn(context, [`port:${port.id}`]);
  return stale && { link: 'northbound', ...stale };
}

/** For a drop that no ACL is the cause of. */
export async function dropped(context: Context, at: PacketState, stage: Stage): Promise<Link> {
  const { router } = at;
  const known = await (router ? droppedByRouter(context, router, at, stage) : droppedBySwitch(context, at));
  const where = router ? `router ${labelOf(router)}` : await networkLabel(context, at.networkId);
  const detail = `${where} drops it in ${stage.name}${stage.match && `, at ${stage.match}`}`;
  return known ?? { link: 'delivery', ...fault('dropped', detail, "Add --verbose to read ovn-trace's own account.") };
}
