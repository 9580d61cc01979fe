import { Cidr, toNumber } from '@deuteron/ip';
import { isNetworkDevice, DeviceOwner } from '@deuteron/model';
import { FixedIpsSubnetsNotOnSameSegment, HostNotConnectedToAnySegment, NoMatchingSubnet } from './errors.js';
import { ROUTER_PORT_OWNERS } from './owners.js';
import type { AddressedPort, AddressSpace, FixedIpRequest } from './types.js';

export function serves({ serviceTypes, dhcp }: AddressSpace, owner: string): boolean {
  return serviceTypes.length === 0 || serviceTypes.includes(owner) || (dhcp && owner === DeviceOwner.dhcp);
}

export function reaches(host: string, { segmentId, hosts }: AddressSpace): boolean {
  return segmentId === null || hosts.includes(host.toLowerCase());
}

/** An IPv4 subnet's ends are nobody's. An IPv6 subnet's first address is the routers' anycast one. */
export function isAssignable({ cidr }: AddressSpace, address: string, owner: string): boolean {
  if (!cidr.has(address)) return false;
  const value = toNumber(address);
  if (cidr.version === 4) return cidr.prefixLength > 30 || (value !== cidr.first && value !== cidr.last);
  return value !== cidr.first || owner === '' || ROUTER_PORT_OWNERS.includes(owner);
}

/** Without a host, the addresses that a port names decide its segment. */
function onSegmentOf(requests: readonly FixedIpRequest[], subnets: readonly AddressSpace[]): readonly AddressSpace[] {
  const named = requests.map(({ subnet_id, ip_address = '' }) => {
    if (subnet_id !== undefined) return subnets.find(({ id }) => id === subnet_id);
    const host = Cidr.tryParse(ip_address);
    return host && subnets.find(({ cidr }) => cidr.covers(host));
  });
  // The request that matches nothing gets its own, more exact, error.
  if (named.includes(undefined)) return subnets;
  const [segment = null, ...others] = new Set(named.map((subnet) => subnet?.segmentId));
  if (others.length > 0) throw new FixedIpsSubnetsNotOnSameSegment();
  return subnets.filter(({ segmentId }) => segmentId === segment);
}

/** A host may reach several segments, but a server's port is bound to one, so all its addresses must lie there. */
function onOneSegment(port: AddressedPort, reached: readonly AddressSpace[]): readonly AddressSpace[] {
  const [first, second] = new Set(reached.flatMap(({ segmentId }) => segmentId ?? []));
  if (second === undefined || isNetworkDevice(port.device_owner)) return reached;
  if (port.fixed_ips?.length) return onSegmentOf(port.fixed_ips, reached);
  const getsOneAddress = reached.every(
    ({ automatic, cidr }) => !automatic && cidr.version === reached[0]?.cidr.version,
  );
  return getsOneAddress ? reached : reached.filter(({ segmentId }) => segmentId === first);
}

/** The subnets that serve a port's owner and lie where the port is. */
export function eligibleSubnets(port: AddressedPort, subnets: readonly AddressSpace[]): readonly AddressSpace[] {
  const serving = subnets.filter((subnet) => serves(subnet, port.device_owner));
  if (port.host !== '')
    return onOneSegment(
      port,
      serving.filter((subnet) => reaches(port.host, subnet)),
    );
  // The metadata port is on every host, so it is on every segment.
  if (port.fixed_ips && port.device_owner === DeviceOwner.metadata) return serving;
  return onSegmentOf(port.fixed_ips ?? [], serving);
}

/** For a port with no eligible subnet on a network that has some: refuses it, unless a host would settle the matter. */
export function requireDeferrable(port: AddressedPort, subnets: readonly AddressSpace[]): void {
  if (port.host !== '' && subnets.some(({ segmentId }) => segmentId !== null))
    throw new HostNotConnectedToAnySegment(port.network_id);
  if (!subnets.some((subnet) => serves(subnet, port.device_owner)))
    throw new NoMatchingSubnet(port.network_id, port.device_owner);
}
