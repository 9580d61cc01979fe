/** On a routed network, each subnet has a host route through its gateway to the subnets of the other segments. */
import { Cidr } from '@deuteron/ip';
import type { SubnetRow } from '@deuteron/model';
import type { HostRoute } from './subnet.resource.js';

export type Peer = Pick<SubnetRow, 'id' | 'cidr' | 'ip_version' | 'gateway_ip' | 'segment_id'>;

function peersOf(subnet: Peer, others: readonly Peer[]): Peer[] {
  return others.filter(
    ({ id, ip_version, segment_id }) =>
      id !== subnet.id && ip_version === subnet.ip_version && segment_id !== subnet.segment_id,
  );
}

/** A peer that one of the routes covers already gets no other. */
export function withPeerRoutes(subnet: Peer, routes: readonly HostRoute[], others: readonly Peer[]): HostRoute[] {
  const nexthop = subnet.gateway_ip;
  if (nexthop === null) return [...routes];
  const covered = routes.map(({ destination }) => Cidr.parse(destination));
  const listed = new Set(routes.map(({ destination }) => destination));
  const missing = peersOf(subnet, others).filter(({ cidr }) => {
    if (listed.has(cidr)) return false;
    const block = Cidr.parse(cidr);
    return !covered.some((each) => each.covers(block));
  });
  return [...routes, ...missing.map(({ cidr }) => ({ destination: cidr, nexthop }))];
}

export function withoutPeerRoutes(subnet: Peer, routes: readonly HostRoute[], others: readonly Peer[]): HostRoute[] {
  const blocks = new Set(peersOf(subnet, others).map(({ cidr }) => cidr));
  return routes.filter(({ destination, nexthop }) => nexthop !== subnet.gateway_ip || !blocks.has(destination));
}
