/** The ways in which a packet's journey ends, and what each means. */
import { DeviceOwner, NetworkRow, type FloatingIpRow, type RouterRow } from '@deuteron/model';
import { sql } from '@deuteron/platform/database';
import { fault, ok, type Link } from '../chain.js';
import { differenceIn, type Look } from '../explain/common.js';
import { unassociated } from '../explain/floating-ip.js';
import { checkPortWiring, type Port } from '../explain/port.js';
import { checkTunnelWiring } from '../explain/vpn.js';
import { certain } from '../lookup.js';
import { readTunnels, tunnelBetween } from '../tunnels.js';
import { labelOf } from '../words.js';
import { neighbourAt, physicalSegmentOf } from './neighbours.js';
import type { Stage } from './ovn-trace.js';
import { serviceOf, type Packet } from './packet.js';

/** Where a packet is, and what has become of it. */
export interface Whereabouts {
  packet: Packet;
  networkId: string;
  nextHop: string;
  /** Set while it is inside one. */
  router?: RouterRow;
  /** The port whose pipeline it is in, and which way it passes that port. */
  port?: Port;
  direction: 'ingress' | 'egress';
  /** The port that must get it, if the operator named one. */
  readonly addressee?: Port;
}

const USE_FLOATING_IP = 'The two networks use the same addresses. Send it to a floating IP.';

async function networkLabel({ session }: Look, id: string): Promise<string> {
  return `network ${labelOf(await certain(session.findOne(NetworkRow, { id })))}`;
}

/** The packet is for an address that no port on its network has. */
export async function unclaimed(look: Look, { packet, networkId, nextHop, addressee }: Whereabouts): Promise<Link> {
  const link = 'delivery';
  const { floatingIp } = await neighbourAt(look, networkId, nextHop);
  if (floatingIp) return { link, ...unassociated(floatingIp) };
  const segment = await physicalSegmentOf(look, networkId);
  if (segment) {
    const leaves = `it leaves the cloud as ${packet.source}, for ${nextHop} on the physical network ${segment.physical_network}`;
    // Routers outside may well join two provider networks.
    if (!addressee || (await physicalSegmentOf(look, addressee.network_id))) return { link, ...ok(leaves) };
    const remedy = `Join the two networks with a router, or send it to a floating IP of ${labelOf(addressee)}.`;
    return { link, ...fault('no_route', `${leaves}, as no route inside leads to ${packet.destination}`, remedy) };
  }
  const network = await networkLabel(look, networkId);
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

async function intoTunnel(look: Look, transitPort: Port, { source, destination }: Packet): Promise<Link> {
  const tunnel = tunnelBetween(
    await readTunnels(look.session, sql`transit_port_id = ${transitPort.id}`),
    source,
    destination,
  );
  const remedy = "Add the source's subnet to a connection's local endpoint group, and to the peer's side of it.";
  const none = fault('no_connection', `no VPN connection of the router joins ${source} with ${destination}`, remedy);
  return { link: 'tunnel', ...(tunnel ? await checkTunnelWiring(look, tunnel.id) : none) };
}

export async function delivered(look: Look, at: Whereabouts): Promise<Link[]> {
  const { port, packet, nextHop, addressee } = at;
  const { source, destination } = packet;
  if (!port) return [await unclaimed(look, at)];
  const isFinal = nextHop === destination || port.addresses.some(({ ip_address }) => ip_address === destination);
  if (port.device_owner === DeviceOwner.vpnNamespace && !isFinal) return [await intoTunnel(look, port, packet)];
  if (port.device_owner === DeviceOwner.metadata)
    return [{ link: 'delivery', ...ok("the network's metadata port gets it") }];
  if (isFinal && addressee && addressee.network_id !== port.network_id) {
    const detail = `${destination} leads to ${labelOf(port)} on network ${labelOf(port.network)}, and not to ${labelOf(addressee)}`;
    return [{ link: 'delivery', ...fault('no_route', detail, USE_FLOATING_IP) }];
  }
  const rest = isFinal ? '' : ', as the next hop; the rest is up to that machine';
  const wiring = { link: 'port', ...(await checkPortWiring(look, port.id)) };
  return wiring.state === 'fault'
    ? [wiring]
    : [wiring, { link: 'delivery', ...ok(`${labelOf(port)} gets it from ${source}${rest}`) }];
}

async function droppedByRouter(
  look: Look,
  router: RouterRow,
  { port, packet }: Whereabouts,
  stage: Stage,
): Promise<Link | undefined> {
  const { destination } = packet;
  if (stage.name.startsWith('lr_in_ip_routing')) {
    const remedy = `Attach that subnet to it, add a route, or give it a gateway: openstack router set --external-gateway NETWORK ${router.id}`;
    return { link: 'route', ...fault('no_route', `router ${labelOf(router)} has no route to ${destination}`, remedy) };
  }
  const { floatingIp } = await neighbourAt(look, port?.network_id ?? '', destination);
  if (floatingIp?.router_id === router.id && !floatingIp.fixed_port_id) return unforwarded(floatingIp, packet);
  const isOwn = await look.session.row(sql`
    SELECT 1 FROM routerports JOIN ipallocations USING (port_id) WHERE router_id = ${router.id} AND ip_address = ${destination}`);
  return isOwn && packet.protocol !== 'icmp' ? atRouter(router, packet) : undefined;
}

async function droppedBySwitch(look: Look, at: Whereabouts): Promise<Link | undefined> {
  const port = at.direction === 'ingress' ? at.port : (await neighbourAt(look, at.networkId, at.nextHop)).port;
  if (!port) return unclaimed(look, at);
  const wiring = await checkPortWiring(look, port.id);
  if (wiring.cause === 'disabled') return { link: 'port', ...wiring };
  const stale = await differenceIn(look, [`port:${port.id}`]);
  return stale && { link: 'northbound', ...stale };
}

/** For a drop that no ACL is the cause of. */
export async function dropped(look: Look, at: Whereabouts, stage: Stage): Promise<Link> {
  const { router } = at;
  const known = await (router ? droppedByRouter(look, router, at, stage) : droppedBySwitch(look, at));
  const where = router ? `router ${labelOf(router)}` : await networkLabel(look, at.networkId);
  const detail = `${where} drops it in ${stage.name}${stage.match && `, at ${stage.match}`}`;
  return known ?? { link: 'delivery', ...fault('dropped', detail, "Add --verbose to read ovn-trace's own account.") };
}
